import type { Extensions } from 'x11';
import type { Deadline } from '../../../shared/deadline.ts';
import type { KeyboardDevice, Windows } from '../display.ts';
import { isModifier, type Keysym, SHIFT } from '../keys.ts';
import { KEYS_AHEAD, letLastKeysBeRead, untilKeysRead } from '../stall.ts';
import type { Connection } from './connection.ts';
import { type Key, Keymap, type Plan } from './keymap.ts';

const CAPS_LOCK = 0x02;

/**
 * XTEST keys. A window looks a keycode up in the keymap when it reads the event, not when the key was
 * pressed, so a borrowed keycode gets a new symbol only after the window has read the old one. It is
 * pressed only after the window has heard of the change: Chromium reads keys on one connection and
 * the keymap on another, GTK's, so keys can overtake the news.
 */
export class X11Keyboard implements KeyboardDevice {
  readonly #x: Connection;
  readonly #xtest: Extensions['xtest'];
  readonly #xkb: Extensions['xkb'];
  readonly #windows: Windows;
  readonly #keymap: Keymap;
  /** How many presses keep each keycode down. */
  readonly #down = new Map<number, number>();

  constructor(x: Connection, { xtest, xkb }: Pick<Extensions, 'xtest' | 'xkb'>, windows: Windows) {
    this.#x = x;
    this.#xtest = xtest;
    this.#xkb = xkb;
    this.#windows = windows;
    this.#keymap = new Keymap(x);
  }

  async press(keysym: Keysym, deadline: Deadline): Promise<() => void> {
    await deadline.race(this.#keymap.load());
    const plan = this.#keymap.plan([keysym], this.#down.keys());
    await this.#prepare(plan, plan.evicts, 'The key was not pressed', deadline);
    const keycodes = plan.keys.flatMap((key) => this.#strike(key, isModifier(keysym)));
    return () => this.#lift(keycodes);
  }

  async type(keysyms: readonly Keysym[], deadline: Deadline): Promise<void> {
    const xkb = this.#xkb;
    const [{ lockedMods, lockedGroup }] = await deadline.race(
      Promise.all([
        this.#x.ask<{ lockedMods: number; lockedGroup: number }>((reply) =>
          xkb.GetState(xkb.UseCoreKbd, reply),
        ),
        this.#keymap.load(),
      ]),
    );
    const locked = (lockedMods & CAPS_LOCK) !== 0 || lockedGroup !== 0;
    if (locked) this.#lock(0, 0);
    try {
      let borrowed = false;
      for (let typed = 0; typed < keysyms.length; ) {
        const plan = this.#keymap.plan(keysyms.slice(typed, typed + KEYS_AHEAD), this.#down.keys());
        const progress = `${typed} of ${keysyms.length} characters were sent`;
        await this.#prepare(plan, typed > 0 || plan.evicts, progress, deadline);
        const { keys } = plan;
        for (const key of keys) this.#lift(this.#strike(key, false));
        typed += keys.length;
        borrowed = keys.some(({ keycode }) => this.#keymap.isSpare(keycode));
      }
      if (borrowed) await letLastKeysBeRead(this.#windows, deadline);
    } finally {
      if (locked) this.#lock(lockedMods & CAPS_LOCK, lockedGroup);
    }
  }

  async reset(): Promise<void> {
    const x = this.#x;
    const [bits] = await Promise.all([
      x.ask<Buffer>((reply) => x.client.QueryKeymap(reply)),
      this.#keymap.load(),
    ]);
    this.#down.clear();
    for (let keycode = x.setup.min_keycode; keycode <= x.setup.max_keycode; keycode++) {
      if (bits.readUInt8(keycode >> 3) & (1 << (keycode & 7))) this.#fake(this.#xtest.KeyRelease, keycode);
    }
    this.#keymap.restore();
    await x.flush();
  }

  /** Puts a plan's symbols on the keymap. With `catch_up`, the window first reads the keys before them. */
  async #prepare(plan: Plan, catch_up: boolean, progress: string, deadline: Deadline): Promise<void> {
    if (catch_up) await untilKeysRead(this.#windows, progress, deadline);
    if (!plan.borrows) return;
    plan.apply();
    await untilKeysRead(this.#windows, progress, deadline);
  }

  /** Presses a key, with shift if it needs it. Returns the keycodes to lift. */
  #strike({ keycode, shifted }: Key, modifier: boolean): number[] {
    const shift = shifted ? this.#keymap.find(SHIFT) : undefined;
    const keycodes = shift ? this.#strike({ ...shift, shifted: false }, true) : [];
    const presses = this.#down.get(keycode) ?? 0;
    // A held modifier stays as it is. Any other key has to come up before it can be struck.
    if (presses > 0 && !modifier) this.#fake(this.#xtest.KeyRelease, keycode);
    if (presses === 0 || !modifier) this.#fake(this.#xtest.KeyPress, keycode);
    this.#down.set(keycode, presses + 1);
    return [keycode, ...keycodes];
  }

  #lift(keycodes: readonly number[]): void {
    for (const keycode of keycodes) {
      const presses = this.#down.get(keycode) ?? 0;
      if (presses > 1) this.#down.set(keycode, presses - 1);
      else if (this.#down.delete(keycode)) this.#fake(this.#xtest.KeyRelease, keycode);
    }
  }

  #fake(type: number, keycode: number): void {
    this.#xtest.FakeInput(type, keycode, 0, this.#x.root, 0, 0);
  }

  #lock(caps_lock: number, group: number): void {
    this.#xkb.LatchLockState(this.#xkb.UseCoreKbd, CAPS_LOCK, caps_lock, true, group, 0, 0, false, 0);
  }
}
