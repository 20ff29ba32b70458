import { z } from 'zod';
import { atMost, Bytes, NoInput, op, whole } from './op.ts';
import { FrameHash, ServerEvent, TraceEntry } from './trace-shapes.ts';

export const TRACE_PAGE = 500;
const CHORE_WITHIN_MS = 3_600_000;

/** What the control plane remembers, and the chores that keep it in order. */
export const historyOps = {
  trace: op({
    summary: 'What was done to a box, oldest first. It can be read after the box has gone.',
    target: 'box',
    effect: 'look',
    input: z.strictObject({
      after: whole.optional().describe('Only entries with a greater seq.'),
      limit: atMost(TRACE_PAGE).min(1).default(TRACE_PAGE),
    }),
    output: z.object({
      entries: z.array(TraceEntry),
      next: whole.optional().describe('The `after` of the next page. Only a full page has it.'),
    }),
    within_ms: () => 120_000,
  }),
  trace_frame: op({
    summary: "One of a trace's frames, as a PNG.",
    target: 'box',
    effect: 'look',
    input: z.strictObject({ hash: FrameHash }),
    output: z.object({ png: Bytes }),
    within_ms: () => 120_000,
  }),
  list_events: op({
    summary: 'What has happened to boxes and images, oldest first.',
    target: 'server',
    effect: 'look',
    input: z.strictObject({ after: whole.default(0), limit: atMost(1000).min(1).default(200) }),
    output: z.object({
      events: z.array(ServerEvent),
      next: whole.describe('The `after` of the next call.'),
      more: z.boolean().describe('There is more to read now.'),
    }),
  }),
  prune: op({
    summary: 'Forget what is older than the store keeps.',
    target: 'server',
    effect: 'change',
    input: NoInput,
    output: z.object({ frames: whole, entries: whole, boxes: whole }),
    within_ms: () => CHORE_WITHIN_MS,
  }),
  run_jobs: op({
    summary: 'Run the launches, forks and builds that are queued. None is started after 50 seconds.',
    target: 'server',
    effect: 'change',
    input: NoInput,
    output: z.object({ ran: whole }),
    within_ms: () => 2 * CHORE_WITHIN_MS,
  }),
};
