import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Window } from '../../shared/ops/window-shapes.ts';
import { Arrange } from '../../shared/ops/windows.ts';
import { route, SCREEN } from './route.ts';

const WINDOWS = `${SCREEN}/windows`;
const WINDOW = `${WINDOWS}/:window`;

function named({ params }: FastifyRequest): { window: unknown } {
  return { window: Object(params).window };
}

export const windowRoutes = [
  route({
    method: 'GET',
    url: WINDOWS,
    op: 'list_windows',
    returns: z.array(Window),
    answer: async ({ invoke }) => (await invoke({})).windows,
  }),
  route({
    method: 'GET',
    url: `${WINDOWS}/active`,
    op: 'active_window',
    returns: Window.nullable(),
    answer: async ({ invoke }) => (await invoke({})).active,
  }),
  route({ method: 'POST', url: `${WINDOWS}/wait`, op: 'wait_window', body: 'input' }),
  route({
    method: 'POST',
    url: `${WINDOW}/focus`,
    op: 'focus_window',
    status: 204,
    answer: ({ request, invoke }) => invoke(named(request)),
  }),
  route({
    method: 'POST',
    url: `${WINDOW}/arrange`,
    op: 'arrange_window',
    body: Arrange,
    answer: ({ request, body, invoke }) => invoke({ ...named(request), how: body }),
  }),
  route({
    method: 'GET',
    url: `${WINDOW}/icon`,
    op: 'window_icon',
    answer: ({ request, invoke }) => invoke(named(request)),
  }),
  route({
    method: 'DELETE',
    url: WINDOW,
    op: 'close_window',
    status: 204,
    answer: ({ request, invoke }) => invoke(named(request)),
  }),
];
