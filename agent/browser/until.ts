import type { Bell } from '../../shared/bell.ts';
import { type Deadline, within } from '../../shared/deadline.ts';

/** Waits for a state that changes only when `bell` rings. False if it has not come after `within_ms`. */
export async function until(
  bell: Bell,
  deadline: Deadline,
  within_ms: number,
  holds: () => boolean,
): Promise<boolean> {
  const end_ms = performance.now() + within_ms;
  while (!holds()) {
    const left_ms = end_ms - performance.now();
    if (left_ms <= 0) return false;
    await deadline.race(within(left_ms, bell.next()));
  }
  return true;
}
