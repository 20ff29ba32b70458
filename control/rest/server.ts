import swagger from '@fastify/swagger';
import websocket from '@fastify/websocket';
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { errnoOf, HolmError, messageOf } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { SOCKET_OPTIONS } from '../../shared/link/protocol.ts';
import { log } from '../../shared/log.ts';
import { HEALTH, HEALTH_PATH } from '../../shared/routes.ts';
import { decodeText } from '../../shared/text-file.ts';
import { VERSION } from '../../shared/version.ts';
import { checkBearer, checkSource } from '../auth/gate.ts';
import type { Control } from '../control.ts';
import { mcpHandler } from '../mcp/http.ts';
import type { Settings } from '../settings.ts';
import { addRoutes } from './routes.ts';

const OPENAPI_PATH = '/v1/openapi.json';

/** holmd's HTTP face: the REST API and MCP, behind one gate. */
export async function httpServer(control: Control, settings: Settings): Promise<FastifyInstance> {
  const app = Fastify({
    bodyLimit: LIMITS.message_bytes,
    exposeHeadRoutes: false,
    return503OnClosing: false,
    frameworkErrors: (error, _request, reply) => refuse(reply, error),
  });
  app.setValidatorCompiler(() => () => true);
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  app.setErrorHandler((error, _request, reply) => refuse(reply, error));
  app.setNotFoundHandler(({ method, url }) => {
    throw new HolmError(
      'not_found',
      `There is no route ${method} ${url.split('?')[0]}. ${OPENAPI_PATH} lists them.`,
    );
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    async (_request: unknown, body: Buffer) => parseJson(body),
  );

  // Sockets are left open at first, so that calls on them get the same time to finish as requests do.
  await app.register(websocket, { options: SOCKET_OPTIONS, preClose: (done) => done() });
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'holm', version: VERSION },
      components: { securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
      security: [{ bearer: [] }],
    },
  });

  // Upgrades pass through this hook too.
  app.addHook('onRequest', async ({ headers, routeOptions }) => {
    checkSource(headers, settings);
    if (routeOptions.url !== HEALTH_PATH) checkBearer(headers, settings);
  });

  app.get(HEALTH_PATH, { schema: { summary: 'Whether this is a holmd.', security: [] } }, async () => HEALTH);
  app.get(OPENAPI_PATH, { schema: { summary: 'This document.' } }, async () => app.swagger());
  addRoutes(app, control);

  const mcp = mcpHandler(control, settings.content_boundaries);
  app.all('/mcp', { schema: { hide: true } }, (request, reply) =>
    mcp.handle(request.raw, reply.hijack().raw, request.body),
  );
  app.addHook('onClose', () => mcp.close());
  return app;
}

function parseJson(body: Buffer): unknown {
  try {
    return body.length > 0 ? JSON.parse(decodeText(body)) : undefined;
  } catch (error) {
    // The parser's own message may quote the body, which may hold a secret.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw new HolmError('bad_request', `The body is not valid JSON${place ? ` ${place}` : ''}.`);
  }
}

function refuse(reply: FastifyReply, thrown: unknown): void {
  const error = inOurTerms(thrown);
  if (error.code === 'internal')
    log(`${reply.request.method} ${reply.request.routeOptions.url} failed`, error);
  if (error.status === 401) reply.header('www-authenticate', 'Bearer');
  reply.code(error.status).type('application/json; charset=utf-8').send(JSON.stringify(error));
}

function inOurTerms(thrown: unknown): HolmError {
  const code = errnoOf(thrown);
  if (code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE') {
    return new HolmError('bad_request', 'Send the body as JSON, with "content-type: application/json".');
  }
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return new HolmError(
      'bad_request',
      `The body is over ${LIMITS.message_bytes} bytes. Stream files through files/raw.`,
    );
  }
  const theirs = code?.startsWith('FST_') && Object(thrown).statusCode < 500;
  return theirs ? new HolmError('bad_request', messageOf(thrown)) : HolmError.from(thrown);
}
