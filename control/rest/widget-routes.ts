import { NODE_OPS, NodeOp, NodeResult } from '../../shared/ops/widgets.ts';
import { route, SCREEN } from './route.ts';

export const widgetRoutes = [
  route({
    method: 'POST',
    url: `${SCREEN}/desktop/node`,
    op: 'find_widgets',
    summary: 'List, find, press, fill or focus native widgets.',
    body: NodeOp,
    returns: NodeResult,
    answer: ({ body: { op, ...input }, invoke }) => invoke(input, { op: NODE_OPS[op] }),
  }),
];
