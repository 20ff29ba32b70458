import { closeSync } from 'node:fs';
import type { Deadline } from '../../../shared/deadline.ts';
import { HolmError } from '../../../shared/errors.ts';
import { endsWithin } from '../cap.ts';
import type { KeyboardDevice } from '../display.ts';
import { codePointOf, type Keysym, SHIFT } from '../keys.ts';
import { untilResting } from '../rest.ts';
import { KEYS_AHEAD, letLastKeysBeRead, untilKeysRead } from '../stall.ts';
import { InputMethod } from './input-method.ts';
import { CAPS_LOCK, type Key, Keymap, LOCKS, modifierOf } from './keymap.ts';
import { shareFile } from './shared-file.ts';
import type { WaylandWindows } from './windows.ts';
import { eventTime, type Wire } from './wire.ts';

const MANAGER = { create_virtual_keyboard: 0 };
const KEYBOARD = { keymap: 0, key: 1, modifiers: 2 };
const XKB_TEXT = 1;
const FOCUS_WITHIN_MS = 2000;

const isAstral = (keysym: Keysym): boolean => (codePointOf(keysym) ?? 0) > 0xffff;

/**
 * A virtual keyboard, which brings its own keymap and keeps its own modifiers. Chromium cuts a key's character
 * to 16 bits, so it gets the characters above U+FFFF from an input method.
 */
export class WaylandKeyboard implements KeyboardDevice {
  readonly #device: number;
  readonly #input_method: InputMethod;
  readonly #keymap = new Keymap();
  /** How many presses keep each code down. */
  readonly #down = new Map<number, number>();
  #locked = 0;
  #group = 0;

  constructor(
    private readonly wire: Wire,
    seat: number,
    private readonly windows: WaylandWindows,
  ) {
    const manager = wire.bind('zwp_virtual_keyboard_manager_v1', 1);
    this.#device = wire.create();
    wire.send(manager, MANAGER.create_virtual_keyboard, seat, this.#device);
    this.#sendKeymap();
    this.#input_method = new InputMethod(wire, seat);
  }

  async press(keysym: Keysym, deadline: Deadline): Promise<() => void> {
    const progress = 'The key was not pressed';
    if (await this.#needsInputMethod([keysym], deadline)) throw noField(progress, 'Type it into a field');
    const codes = this.#strike(await this.#keyFor([keysym], progress, deadline));
    return () => {
      this.#lift(codes);
      this.#setGroup(0);
    };
  }

  async type(keysyms: readonly Keysym[], deadline: Deadline): Promise<void> {
    const by_method = await this.#needsInputMethod(keysyms, deadline);
    if (by_method && !(await this.#input_method.hasField(deadline))) throw noField('Nothing was typed');
    const isText = (keysym: Keysym): boolean => by_method && isAstral(keysym);
    const locked = this.#locked;
    this.#setLocked(locked & ~CAPS_LOCK);
    let borrowed = false;
    let may_move_focus = false;
    try {
      for (const [typed, keysym] of keysyms.entries()) {
        const progress = `${typed} of ${keysyms.length} characters were sent`;
        if (typed > 0 && typed % KEYS_AHEAD === 0) await untilKeysRead(this.windows, progress, deadline);
        if (isText(keysym)) {
          if (may_move_focus)
            await endsWithin(FOCUS_WITHIN_MS, deadline, (cap) => untilResting(this.windows, cap));
          may_move_focus = false;
          const text = String.fromCodePoint(codePointOf(keysym) ?? 0);
          if (!(await this.#input_method.commit(text, deadline))) throw noField(progress);
          continue;
        }
        const coming = (): Keysym[] =>
          keysyms.slice(typed, typed + KEYS_AHEAD).filter((each) => !isText(each));
        const key = this.#keymap.find(keysym) ?? (await this.#keyFor(coming(), progress, deadline));
        this.#lift(this.#strike(key));
        borrowed ||= key.group > 0;
        may_move_focus ||= codePointOf(keysym) === undefined;
      }
    } finally {
      this.#setGroup(0);
      this.#setLocked(locked);
    }
    if (borrowed) await letLastKeysBeRead(this.windows, deadline);
  }

  /** The compositor itself lets go of the keys of a keyboard that has gone. */
  async reset(): Promise<void> {
    for (const code of this.#down.keys()) {
      this.#down.set(code, 1);
      this.#lift([code]);
    }
    this.#setGroup(0);
    await this.wire.flush();
  }

  async #needsInputMethod(keysyms: readonly Keysym[], deadline: Deadline): Promise<boolean> {
    return keysyms.some(isAstral) && deadline.race(this.windows.isChromium());
  }

  /** The key for the first symbol. If it has none, the keymap is made anew for it and for those that follow. */
  async #keyFor(keysyms: readonly Keysym[], progress: string, deadline: Deadline): Promise<Key> {
    for (;;) {
      const key = this.#keymap.find(keysyms[0] ?? 0);
      if (key) return key;
      // Wayland keeps keys and keymaps in order, but an X11 window looks a key up when it gets round to it.
      await untilKeysRead(this.windows, progress, deadline);
      this.#keymap.borrow(keysyms, (code) => this.#down.has(code));
      this.#sendKeymap();
      await untilKeysRead(this.windows, progress, deadline);
    }
  }

  #sendKeymap(): void {
    const text = this.#keymap.toString();
    const { fd, passenger } = shareFile('keymap', text);
    closeSync(fd);
    this.wire.sendWith(passenger, this.#device, KEYBOARD.keymap, XKB_TEXT, text.length);
    this.#sendModifiers();
  }

  /** Presses a key, with shift if it needs it. Returns the codes to lift. */
  #strike({ code, group, shifted }: Key): number[] {
    const shift = shifted ? this.#keymap.find(SHIFT) : undefined;
    const codes = shift ? this.#strike(shift) : [];
    const presses = this.#down.get(code) ?? 0;
    const modifier = modifierOf(code);
    this.#setGroup(group);
    // A held modifier stays as it is. Any other key has to come up before it can be struck.
    if (presses > 0 && !modifier) this.#sendKey(code, 0);
    this.#down.set(code, presses + 1);
    if (presses > 0 && modifier) return [code, ...codes];
    this.#locked ^= modifier & LOCKS;
    this.#sendKey(code, 1);
    return [code, ...codes];
  }

  #lift(codes: readonly number[]): void {
    for (const code of codes) {
      const presses = this.#down.get(code) ?? 0;
      if (presses > 1) this.#down.set(code, presses - 1);
      else if (this.#down.delete(code)) this.#sendKey(code, 0);
    }
  }

  #sendKey(code: number, state: 0 | 1): void {
    this.wire.send(this.#device, KEYBOARD.key, eventTime(), code, state);
    if (modifierOf(code)) this.#sendModifiers();
  }

  #setGroup(group: number): void {
    if (group === this.#group) return;
    this.#group = group;
    this.#sendModifiers();
  }

  #setLocked(locked: number): void {
    if (locked === this.#locked) return;
    this.#locked = locked;
    this.#sendModifiers();
  }

  #sendModifiers(): void {
    const held = [...this.#down.keys()].reduce((mask, code) => mask | modifierOf(code), 0) & ~LOCKS;
    this.wire.send(this.#device, KEYBOARD.modifiers, held, 0, this.#locked, this.#group);
  }
}

function noField(progress: string, repair = 'Click into a field first, or paste the text'): HolmError {
  return new HolmError(
    'unsupported',
    `On Wayland, Chromium takes a character above U+FFFF, such as an emoji, only as text for a field that has the focus. ${progress}. ${repair}.`,
  );
}
