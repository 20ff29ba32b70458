import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pass } from 'node:timers/promises';
import { z } from 'zod';
import { errnoOf, HolmError } from '../../../shared/errors.ts';

// These processes are not our children, so nothing announces their changes.
const POLL_MS = 10;
const FREEZE_WITHIN_MS = 10_000;

/** One process for all time. A pid alone is used again, and a start time counts from the boot. */
export const Process = z.object({ pid: z.int().min(2), started: z.string(), boot: z.string() });
export type Process = z.output<typeof Process>;

interface Status extends Process {
  parent: number;
  /** The kernel's letter: T is stopped, and D is in a wait that no signal ends. */
  state: string;
}

let boot: string | undefined;

/** Undefined for a process that has ended, reaped or not. */
export function statusOf(pid: number): Status | undefined {
  boot ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  let line: string;
  try {
    line = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM', 'EACCES'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
  // The name comes before, and may hold spaces and brackets.
  const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
  const [state = '', parent] = fields;
  // A process shows as a zombie once its first thread has ended, though others may run on.
  if (state === 'X' || (state === 'Z' && Number(fields[17]) <= 1)) return undefined;
  return { pid, boot, started: fields[19] ?? '', parent: Number(parent), state };
}

export function current(known: Process | undefined): Status | undefined {
  const now = known && statusOf(known.pid);
  return now && now.started === known.started && now.boot === known.boot ? now : undefined;
}

export function signal(known: Process | undefined, name: NodeJS.Signals): void {
  try {
    if (known && current(known)) process.kill(known.pid, name);
  } catch (error) {
    if (errnoOf(error) !== 'ESRCH') throw error;
  }
}

/** Whether the process ended in time. */
export async function ends(known: Process | undefined, within_ms: number): Promise<boolean> {
  const until_ms = performance.now() + within_ms;
  while (current(known) && performance.now() < until_ms) await pass(POLL_MS);
  return !current(known);
}

/** A process and all below it, parents first. For the first of a PID namespace, that is the whole namespace. */
export function family(first: Process): Status[] {
  const children = new Map<number, Status[]>();
  for (const name of readdirSync('/proc')) {
    const status = /^\d+$/.test(name) ? statusOf(Number(name)) : undefined;
    if (status) children.set(status.parent, [...(children.get(status.parent) ?? []), status]);
  }
  const head = current(first);
  const members = head ? [head] : [];
  for (const { pid } of members) members.push(...(children.get(pid) ?? []));
  return members;
}

/** The pids in a family that are stopped already. */
export function stoppedIn(first: Process): number[] {
  return family(first).flatMap(({ state, pid }) => (state === 'T' ? pid : []));
}

/** Stops a family, telling `before` of each member. Parents go first, so that no shell sees its job stop. */
export async function freeze(first: Process, before?: (pid: number) => void): Promise<void> {
  const until_ms = performance.now() + FREEZE_WITHIN_MS;
  // A process can fork until its signal lands, so this ends on a look that finds nobody new and nobody running.
  for (let signalled = new Set<number>(); performance.now() < until_ms; await pass(POLL_MS)) {
    const members = family(first);
    const loose = members.filter(({ pid, state }) => !signalled.has(pid) || !'TtDZ'.includes(state));
    if (loose.length === 0) return;
    for (const member of loose) {
      before?.(member.pid);
      signal(member, 'SIGSTOP');
    }
    signalled = new Set(members.map(({ pid }) => pid));
  }
  throw new HolmError('failed', "The box's processes would not all hold still. Stop the box instead.");
}

/** Lets a family go on, children first, apart from the processes in `except`. */
export function thaw(first: Process, except: number[]): void {
  for (const member of family(first).reverse()) if (!except.includes(member.pid)) signal(member, 'SIGCONT');
}
