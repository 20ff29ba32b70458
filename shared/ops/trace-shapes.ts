import { z } from 'zod';
import { ErrorBody } from './batch.ts';
import { whole } from './op.ts';
import { Point, Selection } from './screen.ts';
import { Placement, Spec } from './spec.ts';

export const FrameHash = z.string().regex(/^[0-9a-f]{64}$/, "must be a frame's hash, from the trace");

export const ForkMode = z.enum(['replay', 'snapshot']);

/** A step of a batch, or an operation's name with its input. Text that may be secret is left out. */
export const ShownAction = z.looseObject({
  type: z.string(),
  hidden: z.array(z.string()).optional().describe('The fields whose text is left out.'),
});
export type ShownAction = z.output<typeof ShownAction>;

export const Divergence = z.object({
  seq: whole.describe("The step, in the source's trace."),
  step: z.string(),
  why: z.string(),
  source_frame: FrameHash.optional().describe("How it was at that point, among the source's frames."),
  fork_frame: FrameHash.optional().describe("What there is instead, among the fork's frames."),
});

export const Replay = z.object({
  attempted: whole,
  ok: whole,
  unchecked: whole
    .optional()
    .describe('Of those, the pointer and key steps that had nothing to be checked by.'),
  stopped_at: whole.optional(),
  truncated: z.boolean().describe('The time for a replay ran out.'),
  diverged: Divergence.optional(),
  skipped: z.array(z.object({ seq: whole, kind: z.string(), why: z.string() })).optional(),
});
export type Replay = z.output<typeof Replay>;

function kind<Kind extends string, Shape extends z.ZodRawShape>(name: Kind, shape: Shape) {
  return z.object({ kind: z.literal(name), ...shape });
}

const screen = whole;
const outcome = { ok: z.boolean(), error: ErrorBody.optional() };

/** What a box's agent reports. */
export const AgentEvent = z.discriminatedUnion('kind', [
  kind('acted', {
    screen,
    action: ShownAction,
    ...outcome,
    target: z.string().optional().describe('The element or widget that it found.'),
    at: Point.optional().describe('Where on the screen it was aimed.'),
  }),
  kind('looked', { screen, op: z.string(), ...outcome }),
  kind('frame', { screen }),
  kind('executed', { argv: z.array(z.string()), code: z.int(), timed_out: z.boolean() }),
  kind('app_launched', { screen, app: z.string(), args: z.array(z.string()).optional(), window: z.string() }),
  kind('apps_installed', { apps: z.array(z.string()) }),
  kind('file_written', { path: z.string(), bytes: whole }),
  kind('file_read', { path: z.string(), bytes: whole }),
  kind('page_captured', { full: z.boolean(), bytes: whole }),
  kind('clipboard_set', { screen, selection: Selection }),
  kind('clipboard_read', { screen, selection: Selection }),
  kind('takeover_started', { screen, exclusive: z.boolean() }),
  kind('takeover_ended', { screen }),
]);
export type AgentEvent = z.output<typeof AgentEvent>;

export const TraceEvent = z.discriminatedUnion('kind', [
  ...AgentEvent.options,
  kind('box_created', {
    spec_digest: z.string(),
    spec: Spec,
    placement: Placement,
    width: whole,
    height: whole,
    screens: whole,
  }),
  kind('forked_from', { source: z.string(), mode: ForkMode, up_to: whole.optional() }),
  kind('replayed', Replay.shape),
  kind('adopted', { runtime: z.string() }),
  kind('steps_lost', {}).describe('Steps may be missing here.'),
  kind('box_paused', {}),
  kind('box_resumed', {}),
  kind('box_stopped', {}),
  kind('box_started', {}),
  kind('box_extended', { expires_at_ms: whole }),
  kind('box_deleted', {}),
  kind('gone', { why: z.string() }),
]);
export type TraceEvent = z.output<typeof TraceEvent>;

export const Actor = z.enum(['agent', 'person', 'system']);
export type Actor = z.output<typeof Actor>;

export const TraceEntry = z.object({
  seq: whole,
  at_ms: whole,
  actor: Actor,
  event: TraceEvent,
  frame: FrameHash.optional(),
});
export type TraceEntry = z.output<typeof TraceEntry>;

export const ServerEvent = z.object({
  seq: whole,
  at_ms: whole,
  kind: z.enum([
    'box.created',
    'box.ready',
    'box.paused',
    'box.stopped',
    'box.removed',
    'box.unreachable',
    'box.failed',
    'screen.taken_over',
    'screen.given_back',
    'image.built',
    'image.removed',
  ]),
  owner: z.string().optional(),
  box_id: z.string().optional(),
  runtime: z.string().optional(),
  data: z.record(z.string(), z.unknown()).optional(),
});
export type ServerEvent = z.output<typeof ServerEvent>;
