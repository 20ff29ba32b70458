import { HolmError } from '../../shared/errors.ts';
import type { Op } from '../../shared/ops/op.ts';
import type { Screen } from '../screens/screen.ts';

const REPAIR = 'Wait until the person is done, or release it.';

/** Why a takeover keeps a call out, if one does. `screen` is the one that the call names. */
export function barTo(op: Op, input: unknown, screen: Screen, all: Screen[]): HolmError | undefined {
  if (op.open_in_takeover) return undefined;
  // Commands and files are the whole box's.
  const veiled = (op.target === 'box' ? all : [screen]).find(({ custody }) => custody.isPrivate);
  if (veiled) return inPrivate(veiled.number);
  const drives = op.effect === 'input' || op.effect === 'page' || op.drives?.(input);
  return drives && screen.custody.excludes ? handsOff(screen.number) : undefined;
}

export function handsOff(screen: number): HolmError {
  return new HolmError(
    'denied',
    `A person has taken over screen ${screen}, so it takes no other input. ${REPAIR}`,
  );
}

export function inPrivate(screen: number): HolmError {
  return new HolmError(
    'denied',
    `A person has taken over screen ${screen} in private, so nothing is read or run meanwhile. ${REPAIR}`,
  );
}
