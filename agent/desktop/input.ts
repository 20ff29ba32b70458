import type { Deadline } from '../../shared/deadline.ts';
import type { Display } from './display.ts';
import type { Keysym } from './keys.ts';
import type { Settling } from './settling.ts';

/** What the mouse and the keyboard share: how an action starts and ends, and keys held around it. */
export class Input {
  readonly #display: Display;
  readonly #settling: Settling;
  #routed: Promise<unknown> = Promise.resolve();

  constructor(display: Display, settling: Settling) {
    this.#display = display;
    this.#settling = settling;
  }

  /** Runs one action, and returns once the display has it. */
  async act<T>(deadline: Deadline, action: () => Promise<T>): Promise<T> {
    await this.ready(deadline);
    this.#settling.noteInput();
    try {
      const result = await action();
      await deadline.race(this.#display.flush());
      return result;
    } finally {
      this.sent();
    }
  }

  /** Waits out the last action: keys that overtake a click would go to the window that had the focus before. */
  async ready(deadline: Deadline): Promise<void> {
    await deadline.race(this.#routed);
  }

  /** Records that input has just been queued. */
  sent(): void {
    this.#settling.noteInput();
    // Only the next action waits for this, and it finds out by itself if the display is gone.
    this.#routed = this.#display.windows.routed().catch(() => {});
  }

  /** Keeps keys down while `action` runs, and lets go of them however it ends. */
  async holding(keysyms: readonly Keysym[], deadline: Deadline, action: () => Promise<void>): Promise<void> {
    const releases: (() => void)[] = [];
    try {
      for (const keysym of keysyms) releases.push(await this.#display.keyboard.press(keysym, deadline));
      await action();
      // The window manager holds back a click or an alt+tab, and must still find the keys down.
      if (keysyms.length > 0) await deadline.race(this.#display.windows.routed());
    } finally {
      for (const release of releases.reverse()) release();
    }
  }
}
