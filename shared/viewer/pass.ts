import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { HolmError } from '../errors.ts';
import { readToken, signToken } from '../link/token.ts';

const SCOPE = 'viewer';
/** In place of a takeover's id: whichever there is. */
export const ANY_TAKEOVER = '*';

const Rights = z.object({
  /** The takeover that it controls. Without one it only watches. */
  control: z.string().optional(),
  /** Pages of any origin may show it. */
  embedded: z.boolean().optional(),
});

export interface Place {
  box: string;
  screen: number;
}

/** What a viewer's ticket opens. */
export interface ViewerPass extends Place, z.output<typeof Rights> {
  expires_at_ms: number;
}

export function ticketFor(
  key: KeyObject,
  { box, screen, control, embedded, expires_at_ms }: ViewerPass,
): Promise<string> {
  return signToken(key, { box, screen, scope: SCOPE, rights: { control, embedded } }, expires_at_ms);
}

/** Throws a 403 unless the ticket is good for this screen of this box. Both the server and the box ask. */
export async function passIn(
  ticket: string,
  public_key: string,
  { box, screen }: Place,
): Promise<ViewerPass> {
  const grant = await readToken(ticket, public_key, SCOPE).catch(({ message }: HolmError) => {
    throw badTicket(message.includes('expired') ? 'This link has expired.' : 'This link is not valid.');
  });
  if (grant.box !== box) throw badTicket('This link is for another box.');
  if (grant.screen !== screen) throw badTicket('This link is for another screen.');
  return { box, screen, ...Rights.parse(grant.rights ?? {}), expires_at_ms: grant.expires_at_ms };
}

function badTicket(fault: string): HolmError {
  return new HolmError('denied', `${fault} Ask for a new one.`, { status: 403 });
}
