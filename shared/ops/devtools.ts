import { z } from 'zod';
import { Done, LONGEST_WITHIN_MS, op, whole } from './op.ts';

export const DEFAULT_TTL_SECS = 3600;
const MAX_TTL_SECS = 24 * 3600;
const MAX_PATH_CHARS = 16_384;

export const cdpAddress = op({
  summary: "An address at which a DevTools library, such as Playwright, can drive a screen's browser.",
  target: 'screen',
  effect: 'change',
  input: z
    .strictObject({
      ttl_secs: z
        .int()
        .min(1)
        .max(MAX_TTL_SECS, 'must be 24 hours (86400 seconds) at most')
        .optional()
        .describe(`How long the address works. The default is ${DEFAULT_TTL_SECS}.`),
      direct: z
        .boolean()
        .default(false)
        .describe("A port on the loopback of the box's host, with no token, for as long as the box lives."),
    })
    .refine(({ direct, ttl_secs }) => !direct || ttl_secs === undefined, {
      path: ['ttl_secs'],
      message: 'cannot go with direct, which has no token to expire',
    }),
  output: z.object({ url: z.string(), ws_url: z.string(), expires_at_ms: whole }),
});

const HttpRequest = z.strictObject({
  method: z.enum(['GET', 'POST', 'PUT']),
  path: z
    .string()
    .max(MAX_PATH_CHARS)
    .regex(/^\/json([/?][!-~]*)?$/, 'must be /json, or an address below it'),
});
const HttpReply = z.object({ status: z.int().min(200).max(599), text: z.string() });

/** The paths of DevTools' HTTP side that change nothing. */
export const DISCOVERY_PATH = /^\/json(\/(list|version|protocol))?(\?|$)/;

/** What the control plane asks of an agent for a DevTools client. No client can call these itself. */
export const devtoolsOps = {
  devtools_discover: op({
    summary: "Pass on a request for the browser's version, targets or protocol.",
    target: 'screen',
    effect: 'read',
    input: HttpRequest.refine(({ path }) => DISCOVERY_PATH.test(path), 'must only ask'),
    output: HttpReply,
  }),
  devtools_request: op({
    summary: 'Pass on any other HTTP request: to open, raise or close a tab.',
    target: 'screen',
    effect: 'page',
    input: HttpRequest,
    output: HttpReply,
  }),
  devtools_connect: op({
    summary:
      'Relay a WebSocket. Body and output are its messages, framed; an empty one first says that it is open.',
    target: 'screen',
    effect: 'page',
    input: z.strictObject({
      target: z
        .string()
        .regex(/^[\w-]{1,100}$/, "must be a target's id")
        .optional()
        .describe('Without one, the browser itself.'),
    }),
    output: Done,
    within_ms: () => LONGEST_WITHIN_MS,
  }),
};
