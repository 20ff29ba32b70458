import { readFileSync } from 'node:fs';
import type { Deadline } from '../../shared/deadline.ts';

const POLL_MS = 4;
/** A program that never rests, such as a game, has read its events after going round its loop this often. */
const BUSY_ROUNDS = 60;
/** The same for one that sleeps by the clock, which no event cuts short. */
const NAPS = 2;

/**
 * Waits until a program that answers no ping has read its events. Unread events would wake it, and
 * so would a reply that it is waiting for. So it has read them all if it sleeps, without waking,
 * through a round trip to the server. No event says that, which is why this polls.
 */
export async function untilIdle(
  pid: number,
  roundTrip: () => Promise<void>,
  deadline: Deadline,
): Promise<void> {
  const first = stateOf(pid);
  for (let before = first; first && before; ) {
    await deadline.pass(POLL_MS);
    await roundTrip();
    const now = stateOf(pid);
    if (!now || now.sleeps - first.sleeps > (now.napping ? NAPS : BUSY_ROUNDS)) return;
    if (before.asleep && now.asleep && !now.napping && before.sleeps === now.sleeps) return;
    before = now;
  }
}

/** Nothing, for a process that has ended. */
function stateOf(pid: number): { asleep: boolean; napping: boolean; sleeps: number } | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'latin1');
    return {
      asleep: /^State:\s+[SZ]/m.test(status),
      napping: waitOf(pid).includes('nanosleep'),
      sleeps: Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(status)?.[1] ?? 0),
    };
  } catch {
    return undefined;
  }
}

/** Where in the kernel it sleeps. Not every kernel says. */
function waitOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/wchan`, 'latin1');
  } catch {
    return '';
  }
}
