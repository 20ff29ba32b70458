import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';

/** What an earlier agent saved. A file that is missing, damaged or of another version counts as none. */
export function readState<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export function writeState(path: string, state: { version: number; [field: string]: unknown }): void {
  replaceFile(path, JSON.stringify(state));
}

/** An agent that dies halfway leaves the old text. Nothing is synced, since the kernel outlives the agent. */
export function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}
