import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { log } from '../../shared/log.ts';
import { replaceFile } from '../state-file.ts';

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

/** The journal on disk: a header, then a line of JSON for each change. An entry's last line is the one that holds. */
export class JournalFile {
  readonly #header: string;
  #descriptor: number | undefined;
  #bytes = 0;
  #failing = false;

  constructor(
    private readonly path: string,
    box: string,
  ) {
    this.#header = JSON.stringify({ version: 1, box });
  }

  /** The lines that earlier agents of this box wrote, oldest first. */
  read(): Entry[] {
    let text = '';
    try {
      text = readFileSync(this.path, 'utf8');
    } catch {
      // A new box has none.
    }
    const [header, ...lines] = text.split('\n');
    return header === this.#header ? lines.flatMap(entryIn) : [];
  }

  /** Saves a change to `entry`, which is one of `all`. */
  save(entry: Entry, all: Map<string, Entry>): void {
    try {
      if (this.#descriptor === undefined || this.#bytes > MAX_FILE_BYTES) this.#rewrite([...all.values()]);
      else {
        const line = lineOf(entry, MAX_OUTCOME_BYTES);
        writeFileSync(this.#descriptor, line);
        this.#bytes += line.length;
      }
      this.#failing = false;
    } catch (error) {
      // A full disk must not refuse the call that would clear it. The next save writes everything anew.
      if (!this.#failing) log('the journal is in memory alone for now', error);
      this.#failing = true;
      this.#close();
    }
  }

  #rewrite(entries: Entry[]): void {
    this.#close();
    let room_bytes = CARRIED_OUTCOME_BYTES;
    const lines = entries.toReversed().map((entry) => {
      const line = lineOf(entry, Math.min(room_bytes, MAX_OUTCOME_BYTES));
      room_bytes -= line.length;
      return line;
    });
    const text = `${this.#header}\n${lines.reverse().join('')}`;
    replaceFile(this.path, text);
    this.#descriptor = openSync(this.path, 'a');
    this.#bytes = text.length;
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

function lineOf({ outcome, ...rest }: Entry, room_bytes: number): string {
  const fits = outcome && outcome.length <= room_bytes;
  return `${JSON.stringify(fits ? { ...rest, outcome: outcome.toString('base64') } : rest)}\n`;
}

function entryIn(line: string): Entry[] {
  try {
    return [Entry.parse(JSON.parse(line))];
  } catch {
    // The last line is empty, or was cut short.
    return [];
  }
}
