import { createPublicKey, type KeyObject, subtle } from 'node:crypto';
import { SignJWT } from 'jose/jwt/sign';
import { jwtVerify } from 'jose/jwt/verify';
import { errnoOf, HolmError } from '../errors.ts';

const AUDIENCE = 'holm-agent';
// A box's clock may differ a little from its server's.
const LEEWAY_SECS = 5;

spendEd25519Warning();

/** What a token opens: one scope of one box. The scope `link` is for the control plane's calls. */
export interface Grant {
  box: string;
  scope: string;
  screen?: number;
  /** What else the scope has to say. */
  rights?: object;
}

export function signToken(
  key: KeyObject,
  { box, scope, screen, rights }: Grant,
  expires_at_ms: number,
): Promise<string> {
  return new SignJWT({ scope, screen, rights })
    .setProtectedHeader({ alg: 'EdDSA' })
    .setAudience(AUDIENCE)
    .setSubject(box)
    .setExpirationTime(Math.floor(expires_at_ms / 1000))
    .sign(key);
}

/** Throws a 401 or a 403 unless `token` was signed for exactly this grant and is still good. */
export async function checkToken(
  token: string | undefined,
  public_key: string,
  needed: Grant,
): Promise<void> {
  if (!token) throw refuse(401, 'This box needs a token, and none was sent.');
  const { box } = await readToken(token, public_key, needed.scope);
  if (box !== needed.box) throw refuse(403, 'The token is for another box.');
}

/** What a token of this scope opens, and until when. Throws a 401 or a 403 for any other token. */
export async function readToken(
  token: string,
  public_key: string,
  scope: string,
): Promise<Grant & { expires_at_ms: number }> {
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: public_key } });
  const { payload } = await jwtVerify<Pick<Grant, 'screen' | 'rights'>>(token, key, {
    algorithms: ['EdDSA'],
    audience: AUDIENCE,
    requiredClaims: ['exp'],
    clockTolerance: LEEWAY_SECS,
  }).catch((error) => {
    if (errnoOf(error) === 'ERR_JWT_EXPIRED') throw refuse(401, 'The token has expired.');
    throw refuse(401, "The token was not signed with this box's key.");
  });
  if (payload.scope !== scope) throw refuse(403, `The token does not have the scope "${scope}".`);
  const { sub: box = '', screen, rights, exp = 0 } = payload;
  return { box, scope, screen, rights, expires_at_ms: exp * 1000 };
}

function refuse(status: number, why: string): HolmError {
  return new HolmError('denied', why, { status });
}

/**
 * Debian 13's Node, 20.19.2, warns at the first use of Ed25519 that it is experimental.
 * So the first use is made here, unheard. The warning is synchronous, and no other can be lost with it.
 */
function spendEd25519Warning(): void {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  subtle.importKey('raw', new Uint8Array(32), 'Ed25519', false, ['verify']).catch(() => {});
  process.emitWarning = emitWarning;
}
