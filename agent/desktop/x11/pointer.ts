import type { Extensions } from 'x11';
import type { Button, Point } from '../../../shared/ops/screen.ts';
import type { Direction, PointerDevice } from '../display.ts';
import { blank, bytesOf, type Sprite } from '../picture.ts';
import type { Connection } from './connection.ts';

const BUTTONS: Record<Button, number> = { left: 1, middle: 2, right: 3, back: 8, forward: 9 };
const WHEEL: Record<Direction, number> = { up: 4, down: 5, left: 6, right: 7 };

export function x11Pointer(
  x: Connection,
  { xtest, fixes }: Pick<Extensions, 'xtest' | 'fixes'>,
): PointerDevice {
  const fake = (type: number, button: number): void => xtest.FakeInput(type, button, 0, x.root, 0, 0);
  return {
    async position(): Promise<Point> {
      const { rootX, rootY } = await x.ask<{ rootX: number; rootY: number }>((reply) =>
        x.client.QueryPointer(x.root, reply),
      );
      return { x: rootX, y: rootY };
    },
    moveTo: (point) => xtest.FakeInput(xtest.MotionNotify, 0, 0, x.root, point.x, point.y),
    press: (button) => fake(xtest.ButtonPress, BUTTONS[button]),
    release: (button) => fake(xtest.ButtonRelease, BUTTONS[button]),
    turn(direction): void {
      fake(xtest.ButtonPress, WHEEL[direction]);
      fake(xtest.ButtonRelease, WHEEL[direction]);
    },
    async image(): Promise<Sprite> {
      const cursor = await x.ask(fixes.GetCursorImage);
      const picture = blank(cursor);
      bytesOf(picture.pixels).set(cursor.cursorImage);
      return { ...picture, at: { x: cursor.x - cursor.xhot, y: cursor.y - cursor.yhot } };
    },
    reset(): void {
      // The server drops the release of a button that is up.
      for (const button of Object.values(BUTTONS)) fake(xtest.ButtonRelease, button);
    },
  };
}
