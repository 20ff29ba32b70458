import type { Sink } from '../../shared/call.ts';
import type { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { lockFile } from './lock.ts';
import type { Progress } from './runtime.ts';

const KEPT_LINES = 15;
const MAX_LINE_CHARS = 300;
/** How apt, dpkg and mmdebstrap begin a line about a fault. The first is the cause, and the rest follow from it. */
const FAULT = /^(E: |dpkg: error )/;

/** A caller that has gone away is noticed through the deadline, so a line that is lost is no failure. */
export function progressTo(output: Sink | undefined): Progress {
  return (line) => void Promise.resolve(output?.('stderr', Buffer.from(`${line}\n`))).catch(() => {});
}

/** Passes a build's output on as progress, and keeps its end to explain a failure. */
export class BuildLog {
  #lines: string[] = [];
  #partial = '';
  #fault: string | undefined;

  constructor(
    private readonly progress: Progress,
    private readonly headline = 'The image could not be built',
  ) {}

  write(text: string): void {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: builders colour their standard error
    const lines = (this.#partial + text).replace(/\u001b\[[\d;]*m/g, '').split(/[\r\n]/);
    this.#partial = lines.pop()?.slice(0, MAX_LINE_CHARS) ?? '';
    for (const line of lines.map((whole) => whole.trimEnd().slice(0, MAX_LINE_CHARS))) {
      if (line === '' || line.startsWith('(Reading database')) continue;
      this.#lines = [...this.#lines.slice(1 - KEPT_LINES), line];
      if (FAULT.test(line)) this.#fault ??= line;
      this.progress(line);
    }
  }

  /** `last` is the builder's own word on the failure. */
  failure(last = ''): HolmError {
    this.write(`\n${last}\n`);
    const end = this.#lines.join('\n');
    const missing = /Unable to locate package (\S+)|Package '(\S+)' has no installation candidate/.exec(end);
    const cause = missing
      ? `apt knows no package "${missing[1] ?? missing[2]}". Check its name.`
      : this.#fault;
    return new HolmError('failed', `${this.headline}${cause ? `: ${cause}` : '.'}\nIt ended with:\n${end}`);
  }
}

export interface Build {
  /** The path of a lock that every builder of this thing uses. */
  lock: string;
  exists(): Promise<boolean> | boolean;
  make(): Promise<void>;
}

/** The build that this process has under way for each lock. It serves where the system has no file locks. */
const underway = new Map<string, Promise<unknown>>();

/** Makes something unless it exists. Of several callers one builds, and if it gives up the next takes over. */
export async function buildOnce(build: Build, progress: Progress, deadline: Deadline): Promise<void> {
  const onWait = (): void => {
    deadline.obstacle = 'another launch is building the same image';
    progress('Waiting for another launch that is building the same image.');
  };
  const buildLocked = async (): Promise<void> => {
    await using _lock = await lockFile(build.lock, { signal: deadline.signal, onWait });
    deadline.obstacle = 'the image is being built';
    if (!(await build.exists())) await build.make();
  };

  if (await build.exists()) return;
  if (underway.has(build.lock)) onWait();
  for (let other = underway.get(build.lock); other; other = underway.get(build.lock)) {
    await deadline.race(other);
  }
  const building = buildLocked().finally(() => underway.delete(build.lock));
  underway.set(build.lock, Promise.allSettled([building]));
  try {
    await building;
  } catch (error) {
    deadline.check();
    throw error;
  }
  deadline.obstacle = undefined;
}
