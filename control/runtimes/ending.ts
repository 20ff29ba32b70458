import { ENDING_CODES, type Ending } from '../../shared/boot.ts';
import { HolmError } from '../../shared/errors.ts';
import type { Sighting } from './runtime.ts';

/** The state of a box whose init exited with `code`. */
export function afterExit(code: number, at_ms: number): Pick<Sighting, 'state' | 'ended'> {
  const why = (Object.keys(ENDING_CODES) as Ending[]).find((ending) => ENDING_CODES[ending] === code);
  return why ? { state: 'ended', ended: { why, at_ms } } : { state: 'stopped' };
}

/** A fork that was killed halfway leaves a box that looks stopped, and lacks some of its files. */
export function neverFinished(id: string): HolmError {
  return new HolmError('failed', `Box ${id} is a copy that was never finished. Remove it, and fork again.`);
}
