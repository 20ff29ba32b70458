import { HolmError } from '../../shared/errors.ts';

// What holds for a box on every runtime of this host.

/** Processes and threads. A desktop with a few dozen tabs has about a thousand. */
export const MAX_TASKS = 8192;
/** The time between a stop's SIGTERM and its SIGKILL. */
export const STOP_GRACE_SECS = 10;
export const LOG_LINES = 40;

/** Whether an id is safe as the name of a folder or a container. */
export function isBoxId(id: string): boolean {
  return /^[a-z0-9][\w-]{0,99}$/i.test(id);
}

export function checkBoxId(id: string): void {
  if (!isBoxId(id))
    throw new HolmError('bad_request', `${JSON.stringify(id.slice(0, 100))} is not a box's id.`);
}
