import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { atMost, Bytes, DEFAULT_WITHIN_MS, op, whole } from './op.ts';
import { asides, Changes, Element, ElementResult, Query, Role, tab } from './page-shapes.ts';

const CAPTURE_WITHIN_MS = 90_000;

const offset = whole.default(0).describe('Skip this many, to get the rest.');
const upTo = (most: number) => atMost(most).default(most);

export const Request = z.object({
  id: whole,
  method: z.string(),
  url: z.string(),
  status: whole.optional(),
  type: z.string(),
  bytes: whole.describe('Of the response body, so far.'),
  started_at_ms: whole,
  duration_ms: whole.optional().describe('Absent while it is in flight.'),
  error: z.string().optional(),
});
export type Request = z.output<typeof Request>;

const Headers = z.record(z.string(), z.string());

export const pageReadingOps = {
  read_page: op({
    summary: 'Read a page as Markdown, text or HTML.',
    target: 'screen',
    effect: 'read',
    input: z.strictObject({
      format: z.enum(['markdown', 'text', 'raw']).default('markdown'),
      limit: upTo(20_000),
      offset,
      max_links: upTo(100),
      tab,
    }),
    output: z.object({
      url: z.string(),
      title: z.string(),
      text: z.string(),
      truncated: z.boolean(),
      total_chars: whole,
      next_offset: whole.optional(),
      links: z.array(z.object({ text: z.string(), href: z.string() })),
      total_links: whole,
      ...asides,
    }),
  }),
  snapshot: op({
    summary: "List a page's controls in order, each with a reference.",
    target: 'screen',
    effect: 'read',
    input: z.object({
      scope: Query.min(1).optional().describe('Only the controls inside the first match of this query.'),
      limit: upTo(300),
      offset,
      delta: z.boolean().default(false).describe('Only what changed since the last snapshot.'),
      quiet_ms: atMost(60_000)
        .optional()
        .describe('First wait until the page has not changed for this long.'),
      tab,
    }),
    output: z.object({
      url: z.string(),
      title: z.string(),
      total: whole,
      next_offset: whole.optional(),
      elements: z.array(Element),
      delta: Changes.optional(),
      ...asides,
    }),
    within_ms: ({ quiet_ms = 0 }) => quiet_ms + DEFAULT_WITHIN_MS,
  }),
  find: op({
    summary: 'Find elements by a query, a role or both.',
    target: 'screen',
    effect: 'read',
    input: z.object({
      query: Query.default(''),
      role: Role.optional(),
      exact: z.boolean().default(false).describe('No partial text.'),
      scroll: z.boolean().default(false).describe('Bring the best match into view.'),
      limit: upTo(50),
      offset,
      tab,
    }),
    output: z.object({ elements: z.array(Element), total: whole, next_offset: whole.optional(), ...asides }),
    drives: ({ scroll }) => scroll,
  }),
  wait_for: op({
    summary: 'Wait for the load, then a query, then a script, then quiet. Running out of time is a timeout.',
    target: 'screen',
    effect: 'read',
    input: z.strictObject({
      query: Query.default(''),
      or: z.array(Query.min(1)).max(20).default([]).describe('Other queries that end the wait.'),
      gone: z.boolean().default(false),
      exact: z.boolean().default(false),
      enabled: z.boolean().default(false),
      load: z.boolean().default(false),
      until: z.string().min(1).max(1_000_000).optional().describe('JavaScript that must become truthy.'),
      quiet_ms: atMost(60_000).optional().describe('No change to the page for this long.'),
      within_ms: atMost(60_000).default(10_000),
      tab,
    }),
    output: ElementResult,
    drives: ({ until }) => until !== undefined,
    within_ms: ({ within_ms, quiet_ms = 0 }) => within_ms + quiet_ms + DEFAULT_WITHIN_MS,
  }),
  evaluate: op({
    summary: 'Run JavaScript in a page, and return its value as JSON text.',
    target: 'screen',
    effect: 'page',
    input: z.strictObject({
      expression: z.string().min(1).max(10_000_000),
      timeout_ms: atMost(30_000).default(5000),
      limit: upTo(LIMITS.evaluated_chars),
      tab,
    }),
    output: z.object({ json: z.string(), truncated: z.boolean(), total_chars: whole, ...asides }),
    within_ms: ({ timeout_ms }) => timeout_ms + DEFAULT_WITHIN_MS,
  }),
  console: op({
    summary: 'The newest lines that a page has logged since it loaded.',
    target: 'screen',
    effect: 'read',
    input: z.strictObject({
      errors: z.boolean().default(false).describe('Only failures.'),
      clear: z.boolean().default(false).describe('Empty the log afterwards.'),
      limit: atMost(LIMITS.log_entries).default(200),
      tab,
    }),
    output: z.object({
      lines: z.array(z.object({ level: z.string(), text: z.string(), at: z.string().optional() })),
      earlier: whole.describe('Older lines that are left out.'),
    }),
  }),
  network: op({
    summary: "A tab's newest requests.",
    target: 'screen',
    effect: 'read',
    input: z.strictObject({
      url: z.string().max(4096).optional().describe('Only addresses that contain this.'),
      method: z.string().max(20).optional(),
      type: z
        .enum(['document', 'fetch', 'script', 'stylesheet', 'image', 'font', 'media', 'websocket', 'other'])
        .optional(),
      status: z
        .string()
        .regex(/^[1-5](\d\d|xx)$/i, 'must look like "404" or "5xx"')
        .optional()
        .describe('Such as 404 or 5xx.'),
      failed: z.boolean().default(false).describe('Only errors, and statuses from 400.'),
      clear: z.boolean().default(false).describe('Empty the log afterwards.'),
      limit: atMost(LIMITS.log_entries).default(50),
      tab,
    }),
    output: z.object({
      requests: z.array(Request),
      earlier: whole.describe('Older matches that are left out.'),
      dropped: whole.describe('Requests that the log no longer holds.'),
    }),
  }),
  network_request: op({
    summary: "One request of the network log, with its headers and its response's body.",
    target: 'screen',
    effect: 'read',
    input: z.strictObject({ id: whole, limit: atMost(1_000_000).default(20_000), offset, tab }),
    output: Request.extend({
      request_headers: Headers,
      response_headers: Headers,
      body: z.string().optional(),
      encoding: z.enum(['text', 'base64']).optional(),
      total_chars: whole.optional(),
      next_offset: whole.optional(),
      no_body: z.string().optional().describe('Why there is no body.'),
    }),
  }),
  page_screenshot: op({
    summary: 'Capture a page, without the browser around it.',
    target: 'screen',
    effect: 'look',
    input: z.strictObject({
      full: z.boolean().default(false).describe('All that scrolls, not only what is in view.'),
      format: z.enum(['png', 'jpeg']).optional().describe('Default: png, or jpeg when full.'),
      quality: z.int().min(1).max(100).default(70),
      annotate: z.boolean().default(false).describe("Draw each control's reference."),
      top: whole.default(0).describe('With full: start this many pixels down.'),
      max_side: z
        .int()
        .min(100)
        .optional()
        .describe('Shrinks a wider image to this, and cuts a taller one into tiles.'),
      tab,
    }),
    output: z.object({
      format: z.enum(['png', 'jpeg']),
      bytes: whole,
      image: Bytes,
      tiles: z
        .array(z.object({ top: whole, image: Bytes }))
        .optional()
        .describe('What follows `image`.'),
      width: whole.describe('Of the area captured, in page pixels.'),
      height: whole,
      scale: whole.describe('Percent.'),
      next_top: whole.optional().describe('Where the page goes on, if it was too tall.'),
      annotated: whole.optional(),
      ...asides,
    }),
    within_ms: () => CAPTURE_WITHIN_MS,
  }),
  page_pdf: op({
    summary: 'Print a page to a PDF: a file in the box with `path`, and else the reply.',
    target: 'screen',
    effect: 'change',
    input: z.strictObject({
      landscape: z.boolean().default(false),
      no_background: z.boolean().default(false),
      path: z.string().min(1).max(4096).optional(),
      tab,
    }),
    output: z.object({ bytes: whole, path: z.string().optional(), pdf: Bytes.optional(), ...asides }),
    within_ms: () => CAPTURE_WITHIN_MS,
  }),
};
