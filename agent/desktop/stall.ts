import { type Deadline, spellDuration } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { endsWithin } from './cap.ts';
import type { Windows } from './display.ts';

/** How far typing runs ahead of the window, which bounds what still arrives after a cancellation. */
export const KEYS_AHEAD = 256;
const STALL_MS = 20_000;
const LAST_KEYS_MS = 1000;

/** Waits until the focused window has read the keys so far. `progress` says what was sent, if it never does. */
export async function untilKeysRead(windows: Windows, progress: string, deadline: Deadline): Promise<void> {
  if (await endsWithin(STALL_MS, deadline, (cap) => windows.consumed(cap))) return;
  throw new HolmError(
    'timeout',
    `The focused window has read no keys for ${spellDuration(STALL_MS)}. ${progress}. Look at the screen before typing again.`,
    { retryable: false },
  );
}

/** For borrowed keys. The next call may find the focus elsewhere, and would not wait for this window. */
export async function letLastKeysBeRead(windows: Windows, deadline: Deadline): Promise<void> {
  await endsWithin(LAST_KEYS_MS, deadline, (cap) => windows.consumed(cap));
}
