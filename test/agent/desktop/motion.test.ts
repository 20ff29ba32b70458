import fc from 'fast-check';
import { expect, test } from 'vitest';
import { distance } from '../../../agent/desktop/geometry.ts';
import { course, dragCourse, STEP_MS } from '../../../agent/desktop/motion.ts';

const SCREEN = { width: 1280, height: 800 };
const point = fc.record({ x: fc.nat(1279), y: fc.nat(799) }, { noNullPrototype: true });
const moving = (...kinds) => fc.record({ motion: fc.constantFrom(...kinds), seed: fc.nat() });
const onScreen = ({ x, y }) => x >= 0 && y >= 0 && x < SCREEN.width && y < SCREEN.height;

test('a course stays on the screen, ends on its target and lasts 100 to 700 ms', () => {
  fc.assert(
    fc.property(point, point, moving('smooth', 'human'), (from, to, motion) => {
      const points = course(from, to, motion, SCREEN);
      expect(points.at(-1)).toEqual(to);
      expect(points.every(onScreen)).toBe(true);
      expect(points.length * STEP_MS).toBeGreaterThanOrEqual(100);
      expect(points.length * STEP_MS).toBeLessThanOrEqual(700);
    }),
  );
});

test('smooth is straight, and human is a curve that its seed decides', () => {
  const across = (motion, seed) => course({ x: 100, y: 400 }, { x: 1100, y: 400 }, { motion, seed }, SCREEN);
  expect(across('smooth', 1).every(({ y }) => y === 400)).toBe(true);
  expect(across('human', 0).some(({ y }) => Math.abs(y - 400) > 10)).toBe(true);
  expect(across('human', 7)).toEqual(across('human', 7));
  expect(across('human', 7)).not.toEqual(across('human', 8));
});

test('a drag visits its points in order, and ends with a step of one pixel', () => {
  const through = fc.array(point, { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(point, through, moving('instant', 'smooth', 'human'), (origin, corners, motion) => {
      const points = [origin, ...dragCourse(origin, corners, motion, SCREEN)];
      expect(points.every(onScreen)).toBe(true);
      expect(points.at(-1)).toEqual(corners.at(-1));
      let reached = 0;
      for (const corner of corners) {
        reached = points.findIndex((visited, index) => index >= reached && distance(visited, corner) === 0);
        expect(reached).not.toBe(-1);
      }
      if (points.length > 1) expect(distance(points.at(-2), points.at(-1))).toBeLessThan(1.5);
    }),
  );
});
