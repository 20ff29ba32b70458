import { HolmError } from '../../shared/errors.ts';
import type { ViewerMode } from '../../shared/ops/takeover.ts';
import type { ViewerState } from '../../shared/viewer/news.ts';
import { ANY_TAKEOVER, type ViewerPass } from '../../shared/viewer/pass.ts';
import type { Custody } from '../takeover/custody.ts';

/** The most that a pass opens just now. It throws for a control link whose takeover has ended. */
export function rightOf(
  { control }: ViewerPass,
  { takeover, closing, isPrivate }: Custody,
): ViewerState['may'] {
  const is_theirs = takeover !== undefined && (control === takeover.id || control === ANY_TAKEOVER);
  if (is_theirs && !closing) return 'control';
  if (control !== undefined && control !== ANY_TAKEOVER)
    throw refusal('The agent has the screen again, and this link has ended.');
  return isPrivate ? 'nothing' : 'view';
}

export function admit(pass: ViewerPass, mode: ViewerMode, custody: Custody): void {
  const may = rightOf(pass, custody);
  if (may === 'nothing') throw refusal('The screen is hidden during a private takeover.');
  if (mode === 'view' || may === 'control') return;
  throw refusal(pass.control ? 'The screen has not been handed over.' : 'This link is for watching only.');
}

function refusal(message: string): HolmError {
  return new HolmError('denied', message, { status: 403 });
}
