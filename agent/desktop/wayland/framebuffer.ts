import { closeSync, readSync } from 'node:fs';
import { untilAborted } from '../../../shared/deadline.ts';
import { log } from '../../../shared/log.ts';
import type { Rect, Size } from '../../../shared/ops/screen.ts';
import type { Framebuffer } from '../display.ts';
import { union, whole } from '../geometry.ts';
import { blank, bytesOf, type Picture, rows } from '../picture.ts';
import { shareFile } from './shared-file.ts';
import type { Wire } from './wire.ts';

const SHM = { create_pool: 0 };
const POOL = { create_buffer: 0, destroy: 1 };
const BUFFER = { destroy: 0 };
const MANAGER = { capture_output: 0 };
const FRAME = { destroy: 1, copy_with_damage: 2 };
const FRAME_EVENT = { buffer: 0, ready: 2, failed: 3, damage: 4 };
const WITHOUT_POINTER = 0;

/** Where the compositor puts a frame. */
interface Target {
  buffer: number;
  fd: number;
  scratch: Picture;
}

/**
 * A copy of the screen that follows every frame. Only a capture tells of drawing, so one is always waiting,
 * and the compositor completes it when something has been drawn.
 */
export class WaylandFramebuffer implements Framebuffer {
  readonly #listeners = new Set<(area: Rect) => void>();
  readonly #shm: number;
  readonly #manager: number;
  readonly #output: number;
  #picture = blank({ width: 0, height: 0 });
  #target: Target | undefined;

  static async open(wire: Wire): Promise<WaylandFramebuffer> {
    const framebuffer = new WaylandFramebuffer(wire);
    await framebuffer.#capture();
    void framebuffer.#follow();
    return framebuffer;
  }

  private constructor(private readonly wire: Wire) {
    this.#output = wire.bind('wl_output', 1);
    this.#shm = wire.bind('wl_shm', 1);
    this.#manager = wire.bind('zwlr_screencopy_manager_v1', 2);
    wire.lost.addEventListener('abort', () => this.#dropTarget());
  }

  get size(): Size {
    return { width: this.#picture.width, height: this.#picture.height };
  }

  onDraw(listener: (area: Rect) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async read(top: number, height: number): Promise<Picture> {
    this.wire.lost.throwIfAborted();
    return rows(this.#picture, top, height);
  }

  async #follow(): Promise<void> {
    try {
      for (;;) await this.#capture();
    } catch (error) {
      if (!this.wire.lost.aborted) log('the screen can no longer be captured', error);
      this.wire.close();
    }
  }

  async #capture(): Promise<void> {
    const { wire } = this;
    let damage: Rect | undefined;
    let frame = 0;
    const copied = new Promise<Target | undefined>((resolve, reject) => {
      let target: Target | undefined;
      frame = wire.create((opcode, event) => {
        if (opcode === FRAME_EVENT.ready) resolve(target);
        // This is what becomes of a frame when the screen changes its size.
        if (opcode === FRAME_EVENT.failed) resolve(undefined);
        if (opcode === FRAME_EVENT.damage) {
          const at = { x: event.number(), y: event.number() };
          damage = union(damage, { at, width: event.number(), height: event.number() });
        }
        if (opcode !== FRAME_EVENT.buffer) return;
        try {
          const format = event.number();
          const old = this.#target;
          target = this.#targetFor(format, { width: event.number(), height: event.number() });
          if (target !== old) damage = whole(target.scratch);
          wire.send(frame, FRAME.copy_with_damage, target.buffer);
        } catch (error) {
          reject(error);
        }
      });
      wire.send(this.#manager, MANAGER.capture_output, frame, WITHOUT_POINTER, this.#output);
    });
    const target = await untilAborted(copied, wire.lost);
    wire.send(frame, FRAME.destroy);
    if (target && damage) this.#takeIn(target, damage);
  }

  /** Programs declare far more damage than they do, a whole window for a caret. So the pixels decide. */
  #takeIn({ fd, scratch }: Target, damage: Rect): void {
    const fresh = rows(scratch, damage.at.y, damage.height);
    readSync(fd, fresh.pixels, { position: 4 * damage.at.y * fresh.width });
    const resized = scratch.width !== this.#picture.width || scratch.height !== this.#picture.height;
    if (resized) this.#picture = blank(scratch);
    const old = rows(this.#picture, damage.at.y, damage.height);
    const changed = resized ? damage : difference(old, fresh, damage.at.y);
    if (!changed) return;
    old.pixels.set(fresh.pixels);
    for (const listener of this.#listeners) listener(changed);
  }

  #targetFor(format: number, { width, height }: Size): Target {
    const { wire } = this;
    if (this.#target?.scratch.width === width && this.#target.scratch.height === height) return this.#target;
    this.#dropTarget();
    const scratch = blank({ width, height });
    const { fd, passenger } = shareFile('screen', scratch.pixels);
    const pool = wire.create();
    wire.sendWith(passenger, this.#shm, SHM.create_pool, pool, scratch.pixels.byteLength);
    const buffer = wire.create();
    wire.send(pool, POOL.create_buffer, buffer, 0, width, height, 4 * width, format);
    wire.send(pool, POOL.destroy);
    this.#target = { buffer, fd, scratch };
    return this.#target;
  }

  #dropTarget(): void {
    if (!this.#target) return;
    this.wire.send(this.#target.buffer, BUFFER.destroy);
    closeSync(this.#target.fd);
    this.#target = undefined;
  }
}

/** The rectangle around the pixels that differ, between rows that begin at `top` on the screen. */
function difference(old: Picture, fresh: Picture, top: number): Rect | undefined {
  const { width, height } = fresh;
  let [left, right, first, last] = [width, 0, height, 0];
  for (let y = 0; y < height; y++) {
    const [before, now] = [rows(old, y, 1).pixels, rows(fresh, y, 1).pixels];
    if (bytesOf(before).equals(bytesOf(now))) continue;
    first = Math.min(first, y);
    last = y;
    for (let x = 0; x < left; x++) if (before[x] !== now[x]) left = x;
    for (let x = width - 1; x > right; x--) if (before[x] !== now[x]) right = x;
  }
  if (first === height) return undefined;
  return { at: { x: left, y: top + first }, width: right - left + 1, height: last - first + 1 };
}
