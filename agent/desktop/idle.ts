import { readFileSync } from 'node:fs';
import type { Deadline } from '../../shared/deadline.ts';

const POLL_MS = 4;
/** A program that never rests, such as a game, has read its events after going round its loop this often. */
const BUSY_ROUNDS = 60;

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
    if (!now || now.sleeps - first.sleeps > BUSY_ROUNDS) return;
    if (before.asleep && now.asleep && before.sleeps === now.sleeps) return;
    before = now;
  }
}

/** Nothing, for a process that has ended. */
function stateOf(pid: number): { asleep: boolean; sleeps: number } | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'latin1');
    return {
      asleep: /^State:\s+[SZ]/m.test(status),
      sleeps: Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(status)?.[1] ?? 0),
    };
  } catch {
    return undefined;
  }
}
