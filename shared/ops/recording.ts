import { z } from 'zod';
import { NoInput, op, whole } from './op.ts';

const STOP_WITHIN_MS = 300_000;

export const Recording = z.object({
  recording: z.boolean(),
  path: z.string().optional().describe('The MP4 in the box. It is whole once the recording has stopped.'),
  duration_ms: whole.optional(),
  cut_short: z.string().optional().describe('Why it ended before it was stopped.'),
});
export type Recording = z.output<typeof Recording>;

const Start = z.strictObject({ fps: z.int().min(1).max(60).default(12) });

export const RecordOp = z.discriminatedUnion('do', [
  Start.extend({ do: z.literal('start') }),
  z.strictObject({ do: z.literal('stop') }),
  z.strictObject({ do: z.literal('status') }),
]);

export const recordingOps = {
  start_recording: op({
    summary: "Start recording the screen, in place of that screen's last recording.",
    target: 'screen',
    effect: 'change',
    feature: 'video',
    input: Start,
    output: Recording,
  }),
  stop_recording: op({
    summary: 'Stop the recording, and finish its file.',
    target: 'screen',
    effect: 'change',
    feature: 'video',
    input: NoInput,
    output: Recording.required({ path: true }),
    within_ms: () => STOP_WITHIN_MS,
  }),
  recording_status: op({
    summary: 'Whether the screen is being recorded.',
    target: 'screen',
    effect: 'look',
    open_in_takeover: true,
    input: NoInput,
    output: Recording,
  }),
};
