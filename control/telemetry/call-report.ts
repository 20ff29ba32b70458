import type { Asker } from '../../shared/call.ts';
import type { HolmError } from '../../shared/errors.ts';
import { logFields } from '../../shared/log.ts';

/** A call that has ended. Its input and its result are not in here, since either may be a secret. */
export interface CallReport {
  op: string;
  box?: string;
  asker?: Asker;
  duration_ms: number;
  error?: HolmError;
}

/** An error's message may quote what was typed, so only that of a fault of our own is logged. */
export function logCall({ op, box, asker, duration_ms, error }: CallReport): void {
  // The server's own chores say for themselves what they did.
  if (!asker) return;
  const is_ours = error?.code === 'internal' || error?.code === 'unavailable';
  logFields(is_ours ? 'error' : error ? 'warn' : 'info', 'call', {
    request_id: asker.request_id,
    op,
    box,
    ...asker.caller,
    outcome: error?.code ?? 'ok',
    duration_ms: Math.round(duration_ms * 10) / 10,
    error: is_ours ? error.message : undefined,
  });
}
