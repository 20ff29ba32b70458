import type { Deadline } from '../../shared/deadline.ts';
import type { Button, Point } from '../../shared/ops/screen.ts';
import type { Direction, Display } from '../desktop/display.ts';
import { isModifier, type Keysym } from '../desktop/keys.ts';

/** By their bits in RFB. */
const BUTTONS: [number, Button][] = [
  [1, 'left'],
  [2, 'middle'],
  [4, 'right'],
  [128, 'back'],
];
const WHEEL: [number, Direction][] = [
  [8, 'up'],
  [16, 'down'],
  [32, 'left'],
  [64, 'right'],
];

const SHIFTS = [0xffe1, 0xffe2];
/** Caps Lock, Shift Lock, Num Lock, AltGr and Mode_switch. A viewer has applied these to the symbols that it sends. */
const APPLIED = [0xffe5, 0xffe6, 0xff7f, 0xfe03, 0xff7e];
const FUNCTION_KEYS = { from: 0xfd00, to: 0xffff };
const MAX_KEYS_DOWN = 16;

/**
 * One person's keys and pointer, played on the agent's own devices. So they work alike on every display
 * server, any character arrives whatever the two layouts are, and all that is down is known.
 */
export class Hands implements Disposable {
  readonly #keys = new Map<Keysym, () => void>();
  #buttons = 0;

  constructor(
    private readonly display: Display,
    private readonly deadline: Deadline,
  ) {}

  async key(keysym: Keysym, down: boolean): Promise<void> {
    if (keysym === 0 || APPLIED.includes(keysym)) return;
    // The display repeats a key that stays down, so the viewer's own repeats are not needed.
    if (!down) this.#lift(keysym);
    else if (!this.#keys.has(keysym)) await (this.#isText(keysym) ? this.#type(keysym) : this.#press(keysym));
    await this.#flush();
  }

  async pointer({ x, y }: Point, buttons: number): Promise<void> {
    const { pointer, size, windows } = this.display;
    const [pressed, released] = [buttons & ~this.#buttons, this.#buttons & ~buttons];
    this.#buttons = buttons;
    pointer.moveTo({ x: Math.min(x, size.width - 1), y: Math.min(y, size.height - 1) });
    for (const [bit, button] of BUTTONS) {
      if (pressed & bit) pointer.press(button);
      if (released & bit) pointer.release(button);
    }
    for (const [bit, direction] of WHEEL) if (pressed & bit) pointer.turn(direction);
    // Keys that overtook a click would go to the window that had the focus before.
    await (pressed ? this.deadline.race(windows.routed()) : this.#flush());
  }

  copy(text: string): Promise<void> {
    return this.deadline.race(this.display.selections.write('clipboard', text));
  }

  [Symbol.dispose](): void {
    for (const keysym of [...this.#keys.keys()].reverse()) this.#lift(keysym);
    for (const [bit, button] of BUTTONS) if (this.#buttons & bit) this.display.pointer.release(button);
    this.display.flush().catch(() => {});
  }

  /** A small letter, a digit or a space is held like any key, for games. In a shortcut, so is every character. */
  #isText(keysym: Keysym): boolean {
    if (keysym >= FUNCTION_KEYS.from && keysym <= FUNCTION_KEYS.to) return false;
    const modifiers = [...this.#keys.keys()].filter(isModifier);
    if (modifiers.some((modifier) => !SHIFTS.includes(modifier)) || keysym === 0x20) return false;
    return modifiers.length > 0 || keysym > 0x7f || !/[a-z\d]/.test(String.fromCharCode(keysym));
  }

  /** The person's shift made this character on their layout, and might make another on the box's. */
  async #type(keysym: Keysym): Promise<void> {
    const shifts = SHIFTS.filter((shift) => this.#keys.has(shift));
    for (const shift of shifts) this.#lift(shift);
    await this.display.keyboard.type([keysym], this.deadline);
    for (const shift of shifts) await this.#press(shift);
  }

  async #press(keysym: Keysym): Promise<void> {
    if (this.#keys.size < MAX_KEYS_DOWN)
      this.#keys.set(keysym, await this.display.keyboard.press(keysym, this.deadline));
  }

  #lift(keysym: Keysym): void {
    this.#keys.get(keysym)?.();
    this.#keys.delete(keysym);
  }

  #flush(): Promise<void> {
    return this.deadline.race(this.display.flush());
  }
}
