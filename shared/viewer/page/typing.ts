import type RFB from '@novnc/novnc';
import { HAS_TOUCH, part } from './face.ts';
import { BACKSPACE, CTRL, keysymOf } from './keysyms.ts';

/** What the field holds between inputs, so that a phone's backspace has something to delete. */
const PADDING = '\n'.repeat(64);
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

/**
 * The person's keyboard. The focus is kept in a hidden field, which is what brings up a phone's keyboard,
 * gives input methods a place to compose, and makes the browser hand over the clipboard on a paste.
 */
export class Typing {
  /** Where keys go, while the page has control. */
  rfb: RFB | undefined;
  readonly field = part<HTMLTextAreaElement>('keys');
  /** By the physical key, since a key's symbol can change while it is down. */
  readonly #down = new Map<string, number>();
  #sent = PADDING;

  constructor() {
    const { field } = this;
    this.#reset();
    field.addEventListener('keydown', (event) => this.#press(event));
    field.addEventListener('keyup', ({ code }) => this.#lift(code));
    field.addEventListener('blur', () => {
      for (const code of [...this.#down.keys()]) this.#lift(code);
    });
    // A phone composes every word, and a field in the box has to show it letter by letter.
    field.addEventListener('input', (event) => this.#catchUp(Object(event).isComposing === true));
    field.addEventListener('compositionend', () => this.#catchUp(false));
    part('screen').addEventListener(
      'pointerdown',
      ({ pointerType }) => pointerType !== 'touch' && this.focus(),
      true,
    );
    // A button that took the focus would close a phone's keyboard, and swallow the next keys.
    part('tools').addEventListener('mousedown', (event) => event.preventDefault());
    part('keyboard').addEventListener('click', () =>
      document.activeElement === field ? field.blur() : this.focus(),
    );
  }

  focus(): void {
    if (this.rfb) this.field.focus({ preventScroll: true });
  }

  /** Presses a letter with Ctrl, and with whatever else the person is holding. */
  shortcut(letter: string): void {
    const is_held = [...this.#down.values()].includes(CTRL);
    if (!is_held) this.rfb?.sendKey(CTRL, null, true);
    this.rfb?.sendKey(letter.charCodeAt(0), null);
    if (!is_held) this.rfb?.sendKey(CTRL, null, false);
  }

  #press(event: KeyboardEvent): void {
    const { code, ctrlKey, metaKey, altKey, isComposing } = event;
    // Option on a Mac and AltGr elsewhere make characters, and are no part of a shortcut.
    const makes_text = event.getModifierState('AltGraph') || (IS_APPLE && altKey && !ctrlKey && !metaKey);
    const is_shortcut = (ctrlKey || metaKey) && !makes_text;
    // On a Cyrillic layout, Ctrl+C is still the C key.
    const latin = is_shortcut && /^[^ -~]$/u.test(event.key) && /^Key(\w)$/.exec(code)?.[1]?.toLowerCase();
    const key = latin || event.key;
    const keysym = keysymOf(key);
    // The browser answers the shortcut with a paste event, which has the text.
    if (isComposing || event.keyCode === 229 || keysym === undefined || (is_shortcut && /^v$/i.test(key)))
      return;
    event.preventDefault();
    if (makes_text && [...key].length === 1) {
      for (const [held, symbol] of this.#down)
        if (symbol === CTRL || held.startsWith('Alt')) this.#lift(held);
    }
    // A Mac reports no release of a key under Cmd, and a phone has no physical keys.
    if ((metaKey && !['Meta', 'Shift', 'Alt', 'Control'].includes(key)) || !code)
      this.rfb?.sendKey(keysym, null);
    else {
      if (this.#down.get(code) !== keysym) this.#lift(code);
      this.#down.set(code, keysym);
      this.rfb?.sendKey(keysym, null, true);
    }
  }

  #lift(code: string): void {
    const keysym = this.#down.get(code);
    if (keysym !== undefined) this.rfb?.sendKey(keysym, null, false);
    this.#down.delete(code);
  }

  /** Makes the box's text follow the field's. */
  #catchUp(composing: boolean): void {
    if (composing && !HAS_TOUCH) return;
    const [was, is] = [clustersOf(this.#sent), clustersOf(this.field.value)];
    let same = 0;
    while (same < was.length && was[same] === is[same]) same++;
    for (const _ of was.slice(same)) this.rfb?.sendKey(BACKSPACE, null);
    for (const keysym of [...is.slice(same).join('')].map(keysymOf))
      if (keysym) this.rfb?.sendKey(keysym, null);
    this.#sent = this.field.value;
    // What was typed may be a password, so the field does not keep it.
    if (!composing) this.#reset();
  }

  #reset(): void {
    this.field.value = PADDING;
    this.#sent = PADDING;
  }
}

function clustersOf(text: string): string[] {
  return Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
}
