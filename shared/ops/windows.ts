import { z } from 'zod';
import { atMost, Bytes, DEFAULT_WITHIN_MS, Done, NoInput, op } from './op.ts';
import { Point } from './screen.ts';
import { Window, WindowId } from './window-shapes.ts';

const OneWindow = z.strictObject({ window: WindowId });
const side = z.int().min(1).max(16_384);

export const Arrange = z.discriminatedUnion('how', [
  z.strictObject({ how: z.literal('at'), to: Point }),
  z.strictObject({ how: z.literal('size'), width: side, height: side }),
  z.strictObject({ how: z.literal('maximise') }),
  z.strictObject({ how: z.literal('minimise') }),
  z.strictObject({ how: z.literal('restore') }),
]);
export type Arrange = z.output<typeof Arrange>;

export const WindowOp = z.discriminatedUnion('do', [
  z.strictObject({ do: z.literal('focus') }),
  z.strictObject({ do: z.literal('close') }),
  z.strictObject({ do: z.literal('arrange'), how: Arrange }),
]);

/** The window that gets the keys afterwards, if any does. */
const Active = Done.extend({ active: Window.nullable() });

export const windowOps = {
  list_windows: op({
    summary: 'List the windows, the frontmost first.',
    target: 'screen',
    effect: 'look',
    input: NoInput,
    output: z.object({ windows: z.array(Window) }),
  }),
  active_window: op({
    summary: 'The window that gets the keys.',
    target: 'screen',
    effect: 'look',
    input: NoInput,
    output: Active,
  }),
  wait_window: op({
    summary:
      'Wait until a window is there, answers and has stopped moving. Running out of time is a timeout.',
    target: 'screen',
    effect: 'look',
    input: z.strictObject({
      class: z.string().min(1).max(200).optional().describe('The whole class, in any case.'),
      title: z.string().min(1).max(1000).optional().describe('Part of the title, in any case.'),
      within_ms: atMost(600_000).default(30_000),
    }),
    output: Window,
    within_ms: ({ within_ms }) => within_ms + DEFAULT_WITHIN_MS,
  }),
  focus_window: op({
    summary: 'Bring a window to the front, and give it the keys.',
    target: 'screen',
    effect: 'input',
    input: OneWindow,
    output: Window,
  }),
  close_window: op({
    summary: 'Ask a window to close. One that stays, to ask about unsaved work for example, is an error.',
    target: 'screen',
    effect: 'input',
    input: OneWindow,
    output: Active,
  }),
  arrange_window: op({
    summary: 'Move, resize, maximise, minimise or restore a window. The result is how it ended up.',
    target: 'screen',
    effect: 'input',
    input: OneWindow.extend({ how: Arrange }),
    output: Window,
  }),
  window_icon: op({
    summary: "A window's icon as a PNG, if it has one.",
    target: 'screen',
    effect: 'look',
    input: OneWindow,
    output: z.object({ png: Bytes.optional() }),
  }),
};
