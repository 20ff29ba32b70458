import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import type { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { fileError, requirePlainFile } from './paths.ts';

const MAX_COMPLAINT_CHARS = 2000;
/** Room for the longest path, or for the start of a line. */
const MAX_FIELD_BYTES = 16 * 1024;

/** A search from the root leaves these out. One that names them does not. */
export const KERNEL_FOLDERS = ['/proc', '/sys'];

export interface Search {
  argv: [string, ...string[]];
  /** The bytes that end the fields of one record, in order. */
  separators: number[];
  limit: number;
  /** Match bytes instead of UTF-8 characters. */
  bytewise?: boolean;
}

export interface Findings {
  records: string[][];
  cut: boolean;
  /** What the program wrote to standard error. */
  complaint: string;
}

/** Searches pass over what they cannot read, so the place where one starts is checked first. */
export async function requireSearchable(path: string): Promise<void> {
  try {
    const stats = await stat(path);
    if (!stats.isDirectory()) requirePlainFile(stats, 'search', path);
    await access(path, stats.isDirectory() ? constants.R_OK | constants.X_OK : constants.R_OK);
  } catch (error) {
    throw fileError(error, 'search', path);
  }
}

/** A search runs in a process of its own, where a slow pattern cannot hold up the agent. */
export async function search(
  { argv, separators, limit, bytewise }: Search,
  deadline: Deadline,
): Promise<Findings> {
  const [command, ...args] = argv;
  const child = spawn(command, args, {
    env: { PATH: '/usr/bin:/bin', LC_ALL: bytewise ? 'C' : 'C.UTF-8' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const findings: Findings = { records: [], cut: false, complaint: '' };
  child.stderr.on('data', (text) => {
    if (findings.complaint.length < MAX_COMPLAINT_CHARS) findings.complaint += text;
  });
  const mishap = new Promise<string | null>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.once('close', (_code, signal) => resolve(signal && `${command} was killed by ${signal}`));
  });
  const collect = async (): Promise<void> => {
    for await (const record of recordsIn(child.stdout, separators)) {
      findings.cut = findings.records.length === limit;
      if (findings.cut) return;
      findings.records.push(record);
    }
    const why = await mishap;
    if (why) throw new HolmError('failed', `The search did not finish: ${why}.`);
  };
  deadline.obstacle = 'there is too much to search. Start from a smaller folder';
  try {
    await deadline.race(collect());
    return findings;
  } finally {
    child.kill('SIGKILL');
  }
}

async function* recordsIn(stream: AsyncIterable<Buffer>, separators: number[]): AsyncGenerator<string[]> {
  let fields: string[] = [];
  let field = Buffer.alloc(0);
  for await (let rest of stream) {
    while (rest.length > 0) {
      const end = rest.indexOf(separators[fields.length] ?? 0);
      const piece = end < 0 ? rest : rest.subarray(0, end);
      field = Buffer.concat([field, piece.subarray(0, MAX_FIELD_BYTES - field.length)]);
      if (end < 0) break;
      rest = rest.subarray(end + 1);
      fields.push(field.toString());
      field = Buffer.alloc(0);
      if (fields.length < separators.length) continue;
      yield fields;
      fields = [];
    }
  }
}
