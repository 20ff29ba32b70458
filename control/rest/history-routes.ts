import { z } from 'zod';
import { IDEMPOTENT } from './box-routes.ts';
import { BOX, queryInt, type Route, route, SCREEN } from './route.ts';

const page = z.strictObject({ after: queryInt.optional(), limit: queryInt.optional() });

const PNG = 'image/png';

/** Schedulers differ in the method that they send. */
function chore(name: string, op: 'sweep' | 'prune' | 'run_jobs'): Route[] {
  return (['GET', 'POST'] as const).map((method) => route({ method, url: `/v1/jobs/${name}`, op }));
}

export const historyRoutes = [
  route({ method: 'GET', url: `${BOX}/trace`, op: 'trace', query: page }),
  route({
    method: 'GET',
    url: `${BOX}/trace/frames/:hash`,
    op: 'trace_frame',
    returns: PNG,
    answer: async ({ request, invoke }) => (await invoke({ hash: Object(request.params).hash })).png,
  }),
  route({
    method: 'GET',
    url: `${SCREEN}/thumbnail`,
    op: 'thumbnail',
    query: z.strictObject({ max_side: queryInt.optional() }),
    returns: PNG,
    answer: async ({ query, invoke }) => (await invoke(query)).png,
  }),
  route({
    method: 'POST',
    url: `${BOX}/fork`,
    op: 'fork',
    body: 'input',
    status: 201,
    headers: IDEMPOTENT,
    queued: ({ box }) => box.state === 'starting',
  }),
  route({ method: 'GET', url: '/v1/events', op: 'list_events', query: page }),
  ...chore('reap', 'sweep'),
  ...chore('prune', 'prune'),
  ...chore('run', 'run_jobs'),
];
