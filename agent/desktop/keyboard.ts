import type { Deadline } from '../../shared/deadline.ts';
import type { Parsed } from '../../shared/ops/table.ts';
import { endsWithin } from './cap.ts';
import type { Clipboard } from './clipboard.ts';
import type { Display } from './display.ts';
import { Holds, type HoldTerm } from './holds.ts';
import type { Input } from './input.ts';
import { type Keysym, parseChord, parseKey, parseModifiers, parseText, unshifted } from './keys.ts';
import { untilResting } from './rest.ts';

/**
 * Shortcuts that move the focus from a page to the browser's own controls. The page gets them first and may
 * keep them, and until it has answered, the keys that follow go to the page too.
 */
const FOCUS_SHORTCUTS = 'ctrl+l alt+d ctrl+k ctrl+e F6 ctrl+f ctrl+g F3 ctrl+d alt+e alt+f F10'.split(' ');
const FOCUS_WITHIN_MS = 2000;

function movesFocus(keysyms: readonly Keysym[]): boolean {
  return FOCUS_SHORTCUTS.some((shortcut) => parseChord(shortcut).every((key) => keysyms.includes(key)));
}

/** Typing and key presses. Each checks all of its input before any key goes down. */
export class Keyboard {
  readonly holds = new Holds<Keysym, string>();
  readonly #display: Display;
  readonly #input: Input;
  readonly #clipboard: Clipboard;

  constructor(display: Display, input: Input, clipboard: Clipboard) {
    this.#display = display;
    this.#input = input;
    this.#clipboard = clipboard;
  }

  async type({ text, delay_ms }: Parsed<'type'>, deadline: Deadline): Promise<void> {
    const keysyms = parseText(text);
    const { keyboard } = this.#display;
    await this.#input.act(deadline, async () => {
      if (delay_ms === 0) return keyboard.type(keysyms, deadline);
      for (const [index, keysym] of keysyms.entries()) {
        if (index > 0) await deadline.pass(delay_ms);
        await keyboard.type([keysym], deadline);
        this.#input.sent();
      }
    });
  }

  async press({ chord, then, held }: Parsed<'press'>, deadline: Deadline): Promise<void> {
    const modifiers = parseModifiers(held);
    const chords = [chord, ...then].map((keys) => parseChord(keys, modifiers.length > 0));
    await this.#input.act(deadline, () =>
      this.#input.holding(modifiers, deadline, async () => {
        for (const keysyms of chords) {
          this.#clipboard.noteChord([...modifiers, ...keysyms]);
          await this.#tap(keysyms, deadline);
          if (movesFocus([...modifiers, ...keysyms]))
            await endsWithin(FOCUS_WITHIN_MS, deadline, (cap) => untilResting(this.#display.windows, cap));
        }
      }),
    );
  }

  async down(
    { key, ...term }: Parsed<'key_down'> & HoldTerm,
    deadline: Deadline,
  ): Promise<{ until_ms?: number }> {
    const keysym = parseKey(key);
    const id = unshifted(keysym);
    try {
      await this.#input.act(deadline, async () => {
        if (this.holds.has(id)) return;
        const release = await this.#display.keyboard.press(keysym, deadline);
        this.holds.add(id, key, () => {
          release();
          this.#input.sent();
        });
      });
    } catch (error) {
      this.holds.release(id);
      throw error;
    }
    return this.holds.limit(id, term);
  }

  /** Returns whether the key was down. */
  async up({ key }: Parsed<'key_up'>, deadline: Deadline): Promise<boolean> {
    const id = unshifted(parseKey(key));
    return this.#input.act(deadline, async () => this.holds.release(id));
  }

  /** The last key comes up at once, because a key that stays down repeats. */
  #tap(keysyms: readonly Keysym[], deadline: Deadline): Promise<void> {
    return this.#input.holding(keysyms.slice(0, -1), deadline, async () => {
      for (const keysym of keysyms.slice(-1)) (await this.#display.keyboard.press(keysym, deadline))();
    });
  }
}
