import { HolmError } from '../../shared/errors.ts';
import { readToken, signToken } from '../../shared/link/token.ts';
import { DEFAULT_TTL_SECS } from '../../shared/ops/devtools.ts';
import type { Output, Parsed } from '../../shared/ops/table.ts';
import type { SigningKey } from '../auth/signing-key.ts';
import type { Context } from '../handlers.ts';
import { rewritten } from './discovery.ts';

export const CDP_PATH = '/v1/cdp';
const SCOPE = 'cdp';

/** The browser that a DevTools client may drive, and until when. */
export interface Pass {
  box: string;
  screen: number;
  expires_at_ms?: number;
}

export async function giveAddress(
  { direct, ttl_secs = DEFAULT_TTL_SECS }: Parsed<'cdp_address'>,
  { fleet, forwarders, id: box, screen, origin, deadline }: Context,
): Promise<Output<'cdp_address'>> {
  // The browser is asked first, so that no address is given out that does not work.
  const input = { method: 'GET', path: '/json/version' } as const;
  const { signal } = deadline;
  const version = await fleet.links.call(box, { op: 'devtools_discover', input, screen, signal });
  const at = (url: string, expires_at_ms: number): Output<'cdp_address'> => {
    const ws_url = Object(rewritten(version.text, url)).webSocketDebuggerUrl;
    if (typeof ws_url === 'string') return { url, ws_url, expires_at_ms };
    throw new HolmError('transport', `The browser in box ${box} did not give its DevTools address.`);
  };

  if (direct) {
    const { expires_at_ms } = await fleet.directory.living(box);
    return at(await forwarders.originOf({ box, serves: 'bare_cdp', screen }, deadline), expires_at_ms);
  }
  const server = origin ?? (await forwarders.originOf({ box, serves: 'tokens' }, deadline));
  // A token counts in whole seconds.
  const expires_at_ms = (Math.ceil(Date.now() / 1000) + ttl_secs) * 1000;
  const token = await signToken(fleet.key.private_key, { box, scope: SCOPE, screen }, expires_at_ms);
  return at(`${server}${CDP_PATH}/${token}`, expires_at_ms);
}

/** What the token in an address opens. Throws a 401 or a 403 if that is nothing. */
export async function passIn(token: string, key: SigningKey): Promise<Pass> {
  const grant = await readToken(token, key.public_key, SCOPE).catch(({ message, status }: HolmError) => {
    throw new HolmError('denied', `${message} "holm cdp" gives a new address.`, { status });
  });
  if (Date.now() >= grant.expires_at_ms) throw expired();
  return { ...grant, screen: grant.screen ?? 0 };
}

export function expired(): HolmError {
  return new HolmError('denied', 'The token has expired. "holm cdp" gives a new address.', { status: 401 });
}
