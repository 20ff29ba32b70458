import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { HolmError } from '../../shared/errors.ts';
import { DISCOVERY_PATH, devtoolsOps } from '../../shared/ops/devtools.ts';
import { parse } from '../../shared/parse.ts';
import type { Fleet } from '../boxes/fleet.ts';
import { Connection } from '../rest/connection.ts';
import { originOf, untilHangUp } from '../rest/front.ts';
import type { Settings } from '../settings.ts';
import { CDP_PATH, expired, type Pass, passIn } from './address.ts';
import { rewritten } from './discovery.ts';

const SOCKET_PATH = /^\/(?:devtools\/browser(?:\/[\w-]+)?|devtools\/page\/([\w-]+))?(?:\?|$)/;

/** Finds what a request may reach, and the part of its path that is ours and not Chromium's. */
type Admit = (request: FastifyRequest) => Promise<{ pass: Pass; prefix: string }>;

/** DevTools under /v1/cdp/{token}. The token is in the path because some clients drop a query. */
export function addCdpRoutes(app: FastifyInstance, fleet: Fleet, settings: Settings): void {
  serve(app, `${CDP_PATH}/*`, fleet, settings, async ({ url }) => {
    const [token = ''] = url.slice(CDP_PATH.length + 1).split(/[/?]/, 1);
    return { pass: await passIn(token, fleet.key), prefix: `${CDP_PATH}/${token}` };
  });
}

/** One browser's DevTools at the root and with no token, as Chromium itself would serve them. */
export function addBareCdpRoutes(app: FastifyInstance, fleet: Fleet, settings: Settings, pass: Pass): void {
  serve(app, '/*', fleet, settings, async () => ({ pass, prefix: '' }));
}

function serve(app: FastifyInstance, url: string, { links }: Fleet, settings: Settings, admit: Admit): void {
  const connections = new WeakMap<FastifyRequest, Connection>();

  async function connect(request: FastifyRequest): Promise<void> {
    if (!request.ws) return;
    const { pass, prefix } = await admit(request);
    const path = SOCKET_PATH.exec(pathIn(request, prefix));
    if (!path) throw noSuchPath();
    const { box, screen, expires_at_ms: at_ms } = pass;
    const call = { op: 'devtools_connect', input: { target: path[1] }, box, screen } as const;
    const expiry = at_ms === undefined ? undefined : { at_ms, cause: expired() };
    connections.set(request, await new Connection(links, call, { expiry }).openFor(request));
  }

  async function passOn(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const { pass, prefix } = await admit(request);
    const path = pathIn(request, prefix);
    if (!/^\/json([/?]|$)/.test(path)) throw noSuchPath();
    const op = DISCOVERY_PATH.test(path) ? 'devtools_discover' : 'devtools_request';
    const { status, text } = await links.call(pass.box, {
      op,
      input: parse(devtoolsOps[op].input, { method: request.method, path }, 'request'),
      screen: pass.screen,
      signal: untilHangUp(reply),
    });
    const json = rewritten(text, originOf(request, settings) + prefix);
    // A box is not trusted, so nothing from it may become a page of this origin.
    return reply
      .code(status)
      .headers({ 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' })
      .type(json === undefined ? 'text/plain; charset=utf-8' : 'application/json; charset=utf-8')
      .send(json === undefined ? text : JSON.stringify(json));
  }

  app.register(async (scope) => {
    // Chromium reads no body, whatever a client says that it sends.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', (_request, _stream, done) => done(null));
    const route = { url, schema: { hide: true }, config: { open: true }, handler: passOn };
    scope.route({ ...route, method: ['POST', 'PUT'] });
    scope.route({
      ...route,
      method: 'GET',
      preHandler: connect,
      wsHandler: (socket, request) => connections.get(request)?.attach(socket),
    });
  });
}

/** Clients add slashes at both ends, as in ADDRESS//json/version/. A query may hold an address, and stays. */
function pathIn({ url }: FastifyRequest, prefix: string): string {
  return url
    .slice(prefix.length)
    .replace(/^[^?]*/, (path) => `/${path.split('/').filter(Boolean).join('/')}`);
}

function noSuchPath(): HolmError {
  return new HolmError(
    'not_found',
    'A DevTools address answers /json/version and /json/list, and the WebSockets that those name.',
  );
}
