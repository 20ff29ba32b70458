import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { parse } from '../../shared/parse.ts';
import { parseJson } from '../rest/front.ts';
import type { Settings } from '../settings.ts';
import type { Access } from './access.ts';
import { isSameSecret, unknownCaller } from './gate.ts';
import { Push } from './revocations.ts';

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_SKEW_SECS = 300;

const SUMMARY = 'For the console: bar API keys and workspaces at once. The body is signed with its secret.';

/** The console's webhook. Its signature stands in for a bearer. */
export function addPushRoute(app: FastifyInstance, { revocations, now }: Access, settings: Settings): void {
  const secret = settings.console?.link?.secret;
  app.register(async (scope) => {
    // The signature is over the bytes as they were sent.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, async (_request: unknown, body: Buffer) => body);
    scope.post<{ Body?: Buffer }>(
      '/v1/console/revoked',
      { schema: { summary: SUMMARY, security: [] }, config: { open: true }, bodyLimit: MAX_BODY_BYTES },
      async ({ headers, body = Buffer.alloc(0) }, reply) => {
        if (!secret || !revocations)
          throw unknownCaller('This server has no console. Set HOLM_CONSOLE_URL and HOLM_CONSOLE_SECRET.');
        checkSignature(headers, body, secret, now());
        await revocations.push(parse(Push, parseJson(body), 'body'));
        return reply.code(204).send();
      },
    );
  });
}

function checkSignature(headers: IncomingHttpHeaders, body: Buffer, secret: string, now_ms: number): void {
  const [id, timestamp, signatures] = ['id', 'timestamp', 'signature'].map((name) =>
    headers[`webhook-${name}`]?.toString(),
  );
  if (!id || !timestamp || !signatures)
    throw unknownCaller('A push needs the headers webhook-id, webhook-timestamp and webhook-signature.');
  const digest = createHmac('sha256', secret).update(`${id}.${timestamp}.`).update(body).digest('base64');
  // A sender that is changing its secret signs with both.
  if (!signatures.split(' ').some((signature) => isSameSecret(signature, `v1,${digest}`)))
    throw unknownCaller('The signature does not match. Sign with the value of HOLM_CONSOLE_SECRET.');
  if (!/^\d+$/.test(timestamp) || Math.abs(Number(timestamp) - now_ms / 1000) > MAX_SKEW_SECS)
    throw unknownCaller(
      `webhook-timestamp must be Unix seconds, within ${MAX_SKEW_SECS} of this server's clock.`,
    );
}
