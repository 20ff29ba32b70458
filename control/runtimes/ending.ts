import { ENDING_CODES, type Ending } from '../../shared/boot.ts';
import type { Sighting } from './runtime.ts';

/** The state of a box whose init exited with `code`. */
export function afterExit(code: number, at_ms: number): Pick<Sighting, 'state' | 'ended'> {
  const why = (Object.keys(ENDING_CODES) as Ending[]).find((ending) => ENDING_CODES[ending] === code);
  return why ? { state: 'ended', ended: { why, at_ms } } : { state: 'stopped' };
}
