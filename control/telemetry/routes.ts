import type { FastifyInstance } from 'fastify';
import { HolmError } from '../../shared/errors.ts';
import { logFields } from '../../shared/log.ts';
import type { Control } from '../control.ts';
import { askerOf } from '../rest/front.ts';
import type { Settings } from '../settings.ts';
import { logCall } from './call-report.ts';
import { metricsOf } from './metrics.ts';

export function addTelemetry(app: FastifyInstance, control: Control, settings: Settings): void {
  control.observers.push(logCall);
  // Some requests are refused before they become a call. The route stands for the address, which may hold a ticket.
  app.addHook('onResponse', async ({ id, method, routeOptions, ip }, { statusCode: status }) => {
    if (status >= 400)
      logFields('warn', 'refused', { request_id: id, method, route: routeOptions.url, status, ip });
  });

  const metrics = metricsOf(control);
  app.get('/metrics', { schema: { hide: true } }, async (request, reply) => {
    if (askerOf(request, settings).caller.role !== 'operator')
      throw new HolmError('denied', 'Metrics are for the operator. Send HOLM_SERVER_TOKEN.', { status: 403 });
    return reply.type(metrics.contentType).send(await metrics.metrics());
  });
}
