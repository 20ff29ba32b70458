import { HolmError } from '../../shared/errors.ts';
import { shownName } from '../logins/profile-name.ts';
import type { Sighting } from './runtime.ts';

/** A box holds its profile until it has ended, since a stopped one may start again. */
export function holderOf(profile: string, boxes: Sighting[]): Sighting | undefined {
  return boxes.find((box) => box.profile === profile && box.state !== 'ended');
}

export function refuseIfHeld(profile: string, boxes: Sighting[]): void {
  const holder = holderOf(profile, boxes);
  if (!holder) return;
  throw new HolmError(
    'denied',
    `The profile "${shownName(profile)}" is held by box ${holder.id}, and only one box can have it. Remove that box first: holm rm ${holder.id}`,
  );
}
