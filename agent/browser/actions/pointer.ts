import type { Button } from '../../../shared/ops/screen.ts';
import { course, dragCourse, type Motion, STEP_MS } from '../../desktop/motion.ts';
import type { Page } from '../page.ts';
import type { Point } from '../page-api.ts';

const BUTTON_BITS = { left: 1, right: 2, middle: 4, back: 8, forward: 16 };
const ANY_SIZE = { width: Infinity, height: Infinity };

export const INSTANT: Motion = { motion: 'instant', seed: 0 };
export const CTRL = 2;

/** A tab's own pointer. Its events are the browser's, so pages trust them, and the screen's pointer stays put. */
export class Pointer {
  #down = false;

  constructor(
    private readonly page: Page,
    private readonly button: Button = 'left',
    private readonly modifiers = 0,
  ) {}

  /** The points on the way to `to`, which with a button down are never a jump. */
  courseTo(to: Point, motion: Motion): Point[] {
    const from = this.page.tab.pointer;
    const points = this.#down ? dragCourse(from, [to], motion, ANY_SIZE) : course(from, to, motion, ANY_SIZE);
    return [...points.slice(0, -1), to];
  }

  async travel(to: Point, motion: Motion): Promise<void> {
    for (const point of this.courseTo(to, motion)) {
      await Promise.all([this.move(point), motion.motion !== 'instant' && this.page.deadline.pass(STEP_MS)]);
    }
  }

  move(to: Point): Promise<void> {
    return this.#send('mouseMoved', to);
  }

  press(clicks = 1): Promise<void> {
    this.#down = true;
    return this.#send('mousePressed', this.page.tab.pointer, clicks);
  }

  release(at = this.page.tab.pointer, clicks = 1): Promise<void> {
    this.#down = false;
    return this.#send('mouseReleased', at, clicks);
  }

  /** A call that is cut short leaves no button down. */
  [Symbol.dispose](): void {
    if (this.#down) this.release().catch(() => {});
  }

  #send(
    type: 'mouseMoved' | 'mousePressed' | 'mouseReleased',
    at: Point,
    clickCount?: number,
  ): Promise<void> {
    const { page, modifiers } = this;
    page.tab.pointer = at;
    const button = this.#down || type === 'mouseReleased' ? this.button : 'none';
    const buttons = this.#down ? BUTTON_BITS[this.button] : 0;
    const event = {
      type,
      ...at,
      button,
      buttons,
      clickCount,
      modifiers,
      force: this.#down ? 0.5 : 0,
    } as const;
    return page.ask(page.tab.channel.send('Input.dispatchMouseEvent', event));
  }
}
