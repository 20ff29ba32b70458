import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { httpServer } from '../../../control/rest/server.ts';
import { openServed } from '../../../control/served.ts';
import { readSettings } from '../../../control/settings.ts';
import { Link } from '../../../shared/link/link.ts';

export const OPERATOR = 'marker-operator-0123456789';
export const SCHEDULER = 'marker-scheduler-0123456789';
export const NO_NETWORK = { spec: { policy: { network: false } } };

export function headersOf(bearer) {
  return bearer ? { authorization: `Bearer ${bearer}` } : {};
}

/** `request` is a method and a path. */
export async function ask(url, bearer, request, body, more_headers = {}) {
  const [method, path] = request.split(' ');
  const headers = {
    ...headersOf(bearer),
    ...(body && { 'content-type': 'application/json' }),
    ...more_headers,
  };
  const reply = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
  const text = await reply.text();
  const is_json = text && reply.headers.get('content-type')?.includes('/json');
  return { status: reply.status, text, json: is_json ? JSON.parse(text) : undefined };
}

/** holmd's own server in this process, so that it can run on the console's clock. It starts no timer. */
export async function serve(console, more_env = {}) {
  const env = {
    ...process.env,
    ...console.env,
    HOLM_SERVER_TOKEN: OPERATOR,
    CRON_SECRET: SCHEDULER,
    HOLM_SERVER_SCHEDULE: 'external',
    ...more_env,
  };
  const settings = readSettings(env);
  const control = await openServed(env, settings, () => console.now_ms);
  const routes = [];
  const listRoutes = ({ fastify }) =>
    fastify.addHook('onRoute', ({ method, url }) => {
      for (const each of [method].flat()) routes.push(`${each} ${url}`);
    });
  subscribe('fastify.initialization', listRoutes);
  const app = await httpServer(control, settings).finally(() =>
    unsubscribe('fastify.initialization', listRoutes),
  );
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  return {
    url,
    routes,
    ask: (...request) => ask(url, ...request),
    /** The status that a credential gets for a call that any role may make. */
    statusFor: async (bearer) => (await ask(url, await bearer, 'GET /v1/states')).status,
    link: (bearer) =>
      Link.open({
        url: `${url.replace('http', 'ws')}/v1/link`,
        headers: headersOf(bearer),
        dropped: 'closed',
      }),
    async [Symbol.asyncDispose]() {
      await control.close();
      for (const socket of app.websocketServer.clients) socket.terminate();
      app.server.closeAllConnections();
      await app.close();
    },
  };
}
