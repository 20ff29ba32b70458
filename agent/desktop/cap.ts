import { Deadline } from '../../shared/deadline.ts';

/** Gives `wait` a cap of its own. Reaching the cap is an answer, and the call's end is still an error. */
export async function endsWithin(
  within_ms: number,
  deadline: Deadline,
  wait: (cap: Deadline) => Promise<unknown>,
): Promise<boolean> {
  using cap = new Deadline(within_ms, 'The wait', deadline.signal);
  try {
    await cap.race(wait(cap));
    return true;
  } catch (error) {
    deadline.check();
    if (error === cap.signal.reason) return false;
    throw error;
  }
}
