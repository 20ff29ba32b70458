import { messageOf } from '../errors.ts';
import { button, el, fill } from './dom.ts';

export const toast = el('div', { className: 'toast', role: 'alert' });

/** Says something until it is dismissed or the next action begins. */
export function tell(message: string): void {
  fill(
    toast,
    el('p', {}, message),
    button('Dismiss', () => fill(toast)),
  );
}

/** A button that waits for its work, and shows the server's refusal. */
export function action(label: string, work: () => Promise<unknown>, className = ''): HTMLButtonElement {
  const pressed = button(label, run, className);
  async function run(): Promise<void> {
    fill(toast);
    Object.assign(pressed, { disabled: true, ariaBusy: 'true' });
    await work().catch((error) => tell(messageOf(error)));
    Object.assign(pressed, { disabled: false, ariaBusy: 'false' });
  }
  return pressed;
}

/** Asks before something that cannot be undone. Escape and the button that has the focus both decline. */
export function confirmed(question: string, consequence: string, verb: string): Promise<boolean> {
  const dialog: HTMLDialogElement = el(
    'dialog',
    { ariaLabel: question },
    el('h2', {}, question),
    el('p', {}, consequence),
    el(
      'div',
      'actions',
      button('Cancel', () => dialog.close()),
      button(verb, () => dialog.close('yes'), 'primary danger'),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}
