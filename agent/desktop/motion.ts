import type { Point, Size } from '../../shared/ops/screen.ts';
import { distance } from './geometry.ts';

export interface Motion {
  motion: 'instant' | 'smooth' | 'human';
  seed: number;
}

/** The time from one point of a course to the next: a frame at 60 Hz, so that a page sees each. */
export const STEP_MS = 17;

/** Past every toolkit's threshold between a click and a drag. */
export const DRAG_THRESHOLD_PX = 12;

const SHORTEST_MS = 100;
const LONGEST_MS = 700;
const STRIDE_PX = 40;
const MOST_STRIDES = 8;

/** The points that the pointer visits after `from`. The last is `to`. */
export function course(from: Point, to: Point, { motion, seed }: Motion, screen: Size): Point[] {
  if (motion === 'instant') return [to];
  const duration_ms = Math.min(LONGEST_MS, SHORTEST_MS + 17 * Math.sqrt(distance(from, to)));
  const random = seeded(seed);
  const bow = (): number => (motion === 'human' ? (random() - 0.5) * 0.6 : 0);
  const bows = [bow(), bow()] as const;
  return sample(Math.round(duration_ms / STEP_MS), (time) => {
    // The speed profile of a reaching hand: least jerk.
    const along = time ** 3 * (10 - 15 * time + 6 * time ** 2);
    const aside = 3 * along * (1 - along) * ((1 - along) * bows[0] + along * bows[1]);
    const { x, y } = between(from, to, along, aside);
    return {
      x: Math.max(0, Math.min(screen.width - 1, x)),
      y: Math.max(0, Math.min(screen.height - 1, y)),
    };
  });
}

/**
 * The course of a pointer with a button down, which never jumps. It visits every point of `through`,
 * and its last step is one pixel long.
 */
export function dragCourse(origin: Point, through: readonly Point[], motion: Motion, screen: Size): Point[] {
  const points = [origin];
  const last = (): Point => points.at(-1) ?? origin;
  const visit = (point: Point): void => {
    if (distance(last(), point) > 0) points.push(point);
  };
  for (const to of through) {
    if (motion.motion === 'instant' && points.length === 1) visit(towards(origin, to, DRAG_THRESHOLD_PX));
    const leg = motion.motion === 'instant' ? strides(last(), to) : course(last(), to, motion, screen);
    leg.forEach(visit);
  }
  const end = points.pop();
  if (!end || points.length === 0) return [];
  visit(towards(end, last(), 1));
  return [...points.slice(1), end];
}

function strides(from: Point, to: Point): Point[] {
  const count = Math.min(MOST_STRIDES, Math.ceil(distance(from, to) / STRIDE_PX));
  return sample(count, (along) => between(from, to, along));
}

/** The point `px` pixels along the way, or its end if that is nearer. */
function towards(from: Point, to: Point, px: number): Point {
  return between(from, to, Math.min(1, px / distance(from, to)));
}

/** `along` and `aside` are fractions of the distance. */
function between(from: Point, to: Point, along: number, aside = 0): Point {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  return { x: Math.round(from.x + dx * along - dy * aside), y: Math.round(from.y + dy * along + dx * aside) };
}

function sample(count: number, at: (fraction: number) => Point): Point[] {
  return Array.from({ length: count }, (_, step) => at((step + 1) / count));
}

/** Numbers from 0 to 1 that depend on the seed alone (SplitMix32). */
function seeded(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}
