import { messageOf } from './errors.ts';
import { redact } from './redact.ts';

/** Writes a line to standard error. Standard output belongs to values and to protocols. */
export function log(text: string, error?: unknown): void {
  process.stderr.write(`${redact(error === undefined ? text : `${text}: ${messageOf(error)}`)}\n`);
}
