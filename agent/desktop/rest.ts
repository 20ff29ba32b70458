import type { Deadline } from '../../shared/deadline.ts';
import type { Windows } from './display.ts';
import { STEP_MS } from './motion.ts';

const RESTING_FRAMES = 3;

/**
 * Waits until the focused program has acted on its input, which is later than reading it. A page
 * handles some input only once a frame, so a program is done when it rests for a few frames running.
 */
export async function untilResting(
  windows: Pick<Windows, 'consumed' | 'working'>,
  deadline: Deadline,
): Promise<void> {
  for (let rests = 0; rests < RESTING_FRAMES; ) {
    // A program also sleeps while it waits for a display that is short of CPU.
    await windows.consumed(deadline);
    await deadline.pass(STEP_MS);
    rests = (await windows.working()) ? 0 : rests + 1;
  }
}
