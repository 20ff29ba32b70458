import { z } from 'zod';
import { HolmError } from '../../../shared/errors.ts';
import type { Action } from '../../../shared/ops/batch.ts';
import { WidgetQuery } from '../../../shared/ops/widgets.ts';
import { directTool, ELEMENT_SETTLE_WITHIN_MS } from '../direct-tool.ts';
import type { Args } from '../tool.ts';

const INPUT = {
  op: z.enum(['find', 'tree', 'press', 'fill', 'focus']),
  ...WidgetQuery.partial().shape,
  action: z.string().optional(),
  value: z.string().optional(),
  depth: z.int().optional(),
  limit: z.int().optional(),
};

function actionOf({ op, query, role, exact, app, action, value, depth, limit }: Args<typeof INPUT>): Action {
  if (op === 'tree') return { type: 'on_node', what: { op, app, depth } };
  if (query === undefined) throw new HolmError('bad_request', `${op} needs query.`);
  const node = { query, role, exact, app };
  if (op === 'find') return { type: 'on_node', what: { op, node, limit } };
  if (op === 'focus') return { type: 'on_node', what: { op, node } };
  if (op === 'press') return { type: 'on_node', what: { op: 'invoke', node, action } };
  if (value === undefined) throw new HolmError('bad_request', 'fill needs value.');
  return { type: 'on_node', what: { op: 'set', node, value } };
}

export const widgetTools = [
  directTool({
    name: 'widget',
    description:
      "Drive a native application, not a web page, by its widgets' names: find (limit), tree (depth), " +
      'press (action), fill (value), focus.',
    hint: 'destructive',
    input: INPUT,
    action: actionOf,
    settle_within_ms: ELEMENT_SETTLE_WITHIN_MS,
    showsScreen: ({ op }) => op !== 'find' && op !== 'tree',
  }),
];
