import { HolmError } from '../../../shared/errors.ts';
import type { Parsed } from '../../../shared/ops/table.ts';
import type { Handle } from '../page-document.ts';
import { type Action, Obstruction } from './action.ts';
import { clickOn } from './click.ts';

/** A page may ask its server before it shows the new state. */
const STATE_WITHIN_MS = 2000;

export async function check(action: Action, { query, on }: Parsed<'check'>): Promise<void> {
  const { page } = action;
  const { before, ...box } = await action.until(async () => {
    const found = await action.find(query, 'check');
    if (found instanceof Obstruction) return found;
    const [state] = await Promise.all([
      page.call(found.document, 'toggle', found.id),
      page.call(found.document, 'pin', found.id),
    ]);
    const seen = { ...found, before: state.on };
    if (state.on === on) return seen;
    if (state.radio && !on)
      throw new HolmError(
        'bad_request',
        `Cannot clear ${action.name}: it is a radio button. Check another of its group.`,
      );
    return (await clickOn(action, found)) ?? seen;
  });
  if (before === on) return;

  // From its mixed state a box goes to whichever it likes, and may need a second click.
  if (before === 'mixed' && (await stateOf(action, box)) === !on)
    await action.until(() => clickOn(action, action.subject ?? box));
  await action.until(async () => {
    const state = await stateOf(action, box);
    if (state === undefined || state === on) return undefined;
    return new Obstruction(
      `${action.name} was clicked, but is still ${on ? 'not checked' : 'checked'}`,
      'The page refused the change.',
    );
  }, STATE_WITHIN_MS);
}

async function stateOf(action: Action, box: Handle): Promise<boolean | 'mixed' | undefined> {
  return (await action.readBack(box, ({ document, id }) => action.page.call(document, 'toggle', id)))?.on;
}
