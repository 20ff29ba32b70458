import { z } from 'zod';
import { HolmError } from '../../../shared/errors.ts';
import type { Action } from '../../../shared/ops/batch.ts';
import { type Arrange, windowOps } from '../../../shared/ops/windows.ts';
import { directTool } from '../direct-tool.ts';
import { DEFAULT_SETTLE_WITHIN_MS } from '../framed.ts';
import { type Args, step } from '../tool.ts';

const HOWS = ['move', 'size', 'max', 'min', 'restore'] as const;
const WAIT = windowOps.wait_window.input.shape;

const INPUT = {
  op: z.enum(['list', 'active', 'focus', 'close', 'arrange', 'wait', ...HOWS]),
  window: z.string().optional().describe('Its id.'),
  how: z.enum(HOWS).optional().describe('For arrange.'),
  x: z.int().optional(),
  y: z.int().optional(),
  width: z.int().optional(),
  height: z.int().optional(),
  ...WAIT,
};

function needs(what: string): never {
  throw new HolmError('bad_request', `That needs ${what}.`);
}

function arrangementOf({ op, how, x, y, width, height }: Args<typeof INPUT>): Arrange {
  switch (op === 'arrange' ? how : op) {
    case 'move':
      return x === undefined || y === undefined ? needs('x and y') : { how: 'at', to: { x, y } };
    case 'size':
      return width === undefined || height === undefined
        ? needs('width and height')
        : { how: 'size', width, height };
    case 'max':
      return { how: 'maximise' };
    case 'min':
      return { how: 'minimise' };
    case 'restore':
      return { how: 'restore' };
    default:
      return needs(`how: ${HOWS.join(', ')}`);
  }
}

function actionOf(args: Args<typeof INPUT>): Action {
  const { op, title, within_ms } = args;
  if (op === 'list' || op === 'active') return { type: 'windows', active: op === 'active' };
  if (op === 'wait') return { type: 'await_window', what: { class: args.class, title, within_ms } };
  const window = args.window ?? needs('window, an id from op "list"');
  const what =
    op === 'focus' || op === 'close' ? { do: op } : ({ do: 'arrange', how: arrangementOf(args) } as const);
  return { type: 'on_window', window, what };
}

export const windowTools = [
  directTool({
    name: 'window',
    description:
      'List native windows, or focus, close or arrange one: move (x, y), size (width, height), max, min, restore. ' +
      'wait ends when a window with that class or title is ready.',
    hint: 'destructive',
    input: INPUT,
    action: actionOf,
    settle_within_ms: DEFAULT_SETTLE_WITHIN_MS,
    showsScreen: ({ op }) => op !== 'list',
  }),
];

export const windowSteps = [
  step({
    name: 'windows',
    input: { active: z.boolean().default(false) },
    action: ({ active }) => ({ type: 'windows', active }),
  }),
  step({ name: 'wait_for_window', input: WAIT, action: (what) => ({ type: 'await_window', what }) }),
];
