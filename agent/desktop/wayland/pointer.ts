import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { Bell } from '../../../shared/bell.ts';
import { log } from '../../../shared/log.ts';
import { type Button, Point, type Size } from '../../../shared/ops/screen.ts';
import { DESKTOP_PATHS } from '../../../shared/screen-layout.ts';
import { readState, writeState } from '../../state-file.ts';
import type { Direction, PointerDevice } from '../display.ts';
import { blank, bytesOf, type Sprite } from '../picture.ts';
import { eventTime, type Wire } from './wire.ts';

const MANAGER = { create_virtual_pointer: 0 };
const POINTER = { motion_absolute: 1, button: 2, frame: 4, axis_source: 5, axis_discrete: 7 };
/** Linux's codes. */
const BUTTONS: Record<Button, number> = {
  left: 0x110,
  right: 0x111,
  middle: 0x112,
  back: 0x113,
  forward: 0x114,
};
const WHEEL: Record<Direction, [axis: number, notches: number]> = {
  up: [0, -1],
  down: [0, 1],
  left: [1, -1],
  right: [1, 1],
};
const SOURCE_WHEEL = 0;
/** 15 degrees, as a fixed-point number. */
const NOTCH = 15 * 256;
/** A place is sent as a fraction of the screen. It aims one of these parts into its pixel, or rounding could miss. */
const PIXEL_PARTS = 1024;
const ARROW_PX = 24;

const Saved = z.object({ version: z.literal(1), at: Point, down: z.array(z.int()) });

/**
 * A virtual pointer. The compositor tells nobody where it is or what is pressed, and passes on the release of
 * a button that is up. So both are kept in a file, which the next agent finds.
 */
export class WaylandPointer implements PointerDevice {
  readonly moves = new Bell();
  readonly #device: number;
  readonly #down: Set<number>;
  #at: Point;
  #arrow: Sprite | undefined;

  constructor(
    private readonly wire: Wire,
    seat: number,
    private readonly screen: { readonly size: Size },
    private readonly state_path: string,
  ) {
    const manager = wire.bind('zwlr_virtual_pointer_manager_v1', 1);
    this.#device = wire.create();
    wire.send(manager, MANAGER.create_virtual_pointer, seat, this.#device);
    const saved = readState(state_path, Saved);
    this.#down = new Set(saved?.down);
    this.#at = saved?.at ?? { x: screen.size.width >> 1, y: screen.size.height >> 1 };
    this.moveTo(this.#at);
  }

  async position(): Promise<Point> {
    await this.wire.flush();
    return this.#at;
  }

  moveTo(point: Point): void {
    const { width, height } = this.screen.size;
    const [x, y] = [point.x * PIXEL_PARTS + 1, point.y * PIXEL_PARTS + 1];
    this.#at = point;
    this.#emit(POINTER.motion_absolute, x, y, width * PIXEL_PARTS, height * PIXEL_PARTS);
    this.moves.ring();
  }

  press(button: Button): void {
    this.#down.add(BUTTONS[button]);
    this.#emit(POINTER.button, BUTTONS[button], 1);
  }

  release(button: Button): void {
    this.#lift(BUTTONS[button]);
  }

  turn(direction: Direction): void {
    const [axis, notches] = WHEEL[direction];
    this.wire.send(this.#device, POINTER.axis_discrete, eventTime(), axis, notches * NOTCH, notches);
    this.wire.send(this.#device, POINTER.axis_source, SOURCE_WHEEL);
    this.wire.send(this.#device, POINTER.frame);
  }

  /** Always an arrow. sway draws the pointer into every frame, so the image's own cursors are blank. */
  async image(): Promise<Sprite> {
    this.#arrow ??= readCursor(readFileSync(DESKTOP_PATHS.arrow));
    const { at } = this.#arrow;
    return { ...this.#arrow, at: { x: this.#at.x + at.x, y: this.#at.y + at.y } };
  }

  reset(): void {
    for (const code of this.#down) this.#lift(code);
  }

  #lift(code: number): void {
    if (this.#down.delete(code)) this.#emit(POINTER.button, code, 0);
  }

  #emit(opcode: number, ...args: number[]): void {
    this.wire.send(this.#device, opcode, eventTime(), ...args);
    this.wire.send(this.#device, POINTER.frame);
    try {
      writeState(this.state_path, { version: 1, at: this.#at, down: [...this.#down] });
    } catch (error) {
      log('the next agent will not find the pointer', error);
    }
  }
}

/** One size from an Xcursor file, with its hot spot at (0, 0). */
function readCursor(file: Buffer): Sprite {
  const word = (offset: number): number => file.readUInt32LE(offset);
  const entries = Array.from({ length: word(12) }, (_, index) => word(4) + 12 * index);
  const image = word((entries.find((entry) => word(entry + 4) === ARROW_PX) ?? word(4)) + 8);
  const picture = blank({ width: word(image + 16), height: word(image + 20) });
  file.copy(bytesOf(picture.pixels), 0, image + word(image));
  return { ...picture, at: { x: -word(image + 24), y: -word(image + 28) } };
}
