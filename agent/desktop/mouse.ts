import type { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import type { Button, Point } from '../../shared/ops/screen.ts';
import type { Parsed } from '../../shared/ops/table.ts';
import { endsWithin } from './cap.ts';
import type { Display } from './display.ts';
import { distance, requireOnScreen } from './geometry.ts';
import { Holds, type HoldTerm } from './holds.ts';
import type { Input } from './input.ts';
import { parseModifiers } from './keys.ts';
import { course, DRAG_THRESHOLD_PX, dragCourse, type Motion, STEP_MS } from './motion.ts';
import type { Settling } from './settling.ts';

const INSTANT: Motion = { motion: 'instant', seed: 0 };
/** The longest that a drag waits for the window at one point. */
const DRAG_WAIT_MS = 1000;
const RESTING_FRAMES = 3;

/** Pointer gestures. Each checks all of its input before anything moves. */
export class Mouse {
  readonly holds = new Holds<Button, Button>();
  readonly #display: Display;
  readonly #input: Input;
  readonly #settling: Settling;

  constructor(display: Display, input: Input, settling: Settling) {
    this.#display = display;
    this.#input = input;
    this.#settling = settling;
  }

  async position(deadline: Deadline): Promise<Point> {
    await this.#input.ready(deadline);
    return deadline.race(this.#display.pointer.position());
  }

  async move({ to, pause_ms, ...motion }: Parsed<'move'>, deadline: Deadline): Promise<void> {
    requireOnScreen(this.#display.size, [to]);
    await this.#input.act(deadline, () => this.#goTo(to, motion, deadline));
    if (pause_ms) await deadline.pass(pause_ms);
  }

  async click(
    { at, button, held, ...motion }: Parsed<'click'>,
    times: number,
    deadline: Deadline,
  ): Promise<void> {
    requireOnScreen(this.#display.size, [at]);
    const modifiers = parseModifiers(held);
    this.#requireUp(button);
    const { pointer, windows } = this.#display;
    await this.#input.act(deadline, async () => {
      await this.#goTo(at, motion, deadline);
      await this.#input.holding(modifiers, deadline, async () => {
        for (let click = 0; click < times; click++) {
          if (click > 0) await deadline.race(windows.routed());
          pointer.press(button);
          pointer.release(button);
        }
      });
    });
  }

  async drag({ through, button, held, ...motion }: Parsed<'path'>, deadline: Deadline): Promise<void> {
    requireOnScreen(this.#display.size, through);
    const modifiers = parseModifiers(held);
    this.#requireUp(button);
    await this.#input.act(deadline, async () => {
      await this.#goTo(through[0], motion, deadline);
      await this.#input.holding(modifiers, deadline, async () => {
        this.#display.pointer.press(button);
        try {
          await this.#carry(through.slice(1), motion, deadline);
        } finally {
          this.#display.pointer.release(button);
        }
      });
    });
  }

  async down(
    { at, button, ...options }: Parsed<'mouse_down'> & HoldTerm,
    deadline: Deadline,
  ): Promise<{ until_ms?: number }> {
    requireOnScreen(this.#display.size, [at]);
    const { pointer } = this.#display;
    try {
      await this.#input.act(deadline, async () => {
        await this.#goTo(at, options, deadline);
        if (this.holds.has(button)) return;
        pointer.press(button);
        this.holds.add(button, button, () => {
          pointer.release(button);
          this.#input.sent();
        });
      });
    } catch (error) {
      this.holds.release(button);
      throw error;
    }
    return this.holds.limit(button, options);
  }

  /** Returns whether the button was down. */
  async up({ at, button }: Parsed<'mouse_up'>, deadline: Deadline): Promise<boolean> {
    requireOnScreen(this.#display.size, [at]);
    return this.#input.act(deadline, async () => {
      await this.#goTo(at, INSTANT, deadline);
      return this.holds.release(button);
    });
  }

  async scroll({ at, dx, dy }: Parsed<'scroll'>, deadline: Deadline): Promise<void> {
    const { size, pointer } = this.#display;
    requireOnScreen(size, [at]);
    await this.#input.act(deadline, async () => {
      await this.#goTo(at ?? { x: size.width >> 1, y: size.height >> 1 }, INSTANT, deadline);
      for (let notch = 0; notch < Math.abs(dy); notch++) pointer.turn(dy > 0 ? 'down' : 'up');
      for (let notch = 0; notch < Math.abs(dx); notch++) pointer.turn(dx > 0 ? 'right' : 'left');
    });
  }

  #requireUp(button: Button): void {
    if (!this.holds.has(button)) return;
    throw new HolmError('failed', `The ${button} button is being held down. Release it first.`);
  }

  async #goTo(to: Point | undefined, motion: Motion, deadline: Deadline): Promise<void> {
    if (!to) return;
    if (this.holds.size > 0) return this.#carry([to], motion, deadline);
    const { pointer, size } = this.#display;
    if (motion.motion === 'instant') return pointer.moveTo(to);
    const from = await deadline.race(pointer.position());
    const start_ms = performance.now();
    for (const [step, point] of course(from, to, motion, size).entries()) {
      await deadline.pass(start_ms + (step + 1) * STEP_MS - performance.now());
      this.#step(point);
    }
  }

  /**
   * Moves with a button down. An application starts a drag some time after the pointer has left the
   * press, and learns that a place takes the drop some time after the pointer got there. It acts on
   * either only at the next motion, so the pointer waits for it near both ends.
   */
  async #carry(through: readonly Point[], motion: Motion, deadline: Deadline): Promise<void> {
    const { pointer, windows, size } = this.#display;
    await deadline.race(windows.routed());
    const origin = await deadline.race(pointer.position());
    const points = dragCourse(origin, through, motion, size);
    const start = points.findIndex((point) => distance(origin, point) >= DRAG_THRESHOLD_PX - 1);
    // A window that misses one wait is not waited for again, or a long path would crawl.
    let answering = true;
    for (const [index, point] of points.entries()) {
      this.#step(point);
      const decisive = index === start || index >= points.length - 2;
      // A window merges the motions that it has not read yet, which would cut a path's corners.
      const wait = (cap: Deadline): Promise<void> =>
        decisive ? this.#untilDone(cap) : windows.consumed(cap);
      const [answered]: [boolean, unknown] = await Promise.all([
        (answering || decisive) && endsWithin(DRAG_WAIT_MS, deadline, wait),
        deadline.pass(STEP_MS),
      ]);
      if (!decisive) answering = answered;
    }
  }

  /** A page handles motion once a frame, so a program is done when it rests for a few frames running. */
  async #untilDone(deadline: Deadline): Promise<void> {
    const { windows } = this.#display;
    await windows.consumed(deadline);
    for (let rests = 0; rests < RESTING_FRAMES; ) {
      await deadline.pass(STEP_MS);
      rests = (await windows.working()) ? 0 : rests + 1;
    }
  }

  #step(point: Point): void {
    this.#display.lost.throwIfAborted();
    this.#display.pointer.moveTo(point);
    this.#settling.noteInput();
  }
}
