import { z } from 'zod';
import { LineFile } from '../line-file.ts';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
/** A larger outcome is kept in memory alone. */
const MAX_OUTCOME_BYTES = 64 * 1024;
/** The outcomes that a rewrite carries over, newest first. The room that is left makes rewrites rare. */
const CARRIED_OUTCOME_BYTES = 2 * 1024 * 1024;

const Entry = z.object({
  n: z.int(),
  id: z.string(),
  op: z.string(),
  fingerprint: z.string(),
  at_ms: z.int(),
  state: z.enum(['begun', 'succeeded', 'failed']),
  /** The sealed result or error, for as long as there is room for it. */
  outcome: z
    .string()
    .transform((text): Buffer => Buffer.from(text, 'base64'))
    .optional(),
});
export type Entry = z.output<typeof Entry>;

/** The journal on disk, with a line for each change. An entry's last line is the one that holds. */
export class JournalFile {
  readonly #file: LineFile;

  constructor(path: string, box: string) {
    this.#file = new LineFile(path, box, MAX_FILE_BYTES);
  }

  read(): Entry[] {
    return this.#file.read(Entry);
  }

  /** Saves a change to `entry`, which is one of `all`. */
  save(entry: Entry, all: Map<string, Entry>): void {
    this.#file.add(lineOf(entry, MAX_OUTCOME_BYTES), () => {
      let room_bytes = CARRIED_OUTCOME_BYTES;
      const lines = [...all.values()].reverse().map((each) => {
        const line = lineOf(each, Math.min(room_bytes, MAX_OUTCOME_BYTES));
        room_bytes -= line.length;
        return line;
      });
      return lines.reverse();
    });
  }
}

function lineOf({ outcome, ...rest }: Entry, room_bytes: number): string {
  const fits = outcome && outcome.length <= room_bytes;
  return JSON.stringify(fits ? { ...rest, outcome: outcome.toString('base64') } : rest);
}
