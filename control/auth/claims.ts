import type { KeyObject } from 'node:crypto';
import { decodeProtectedHeader } from 'jose/decode/protected_header';
import { jwtVerify } from 'jose/jwt/verify';
import { z } from 'zod';
import type { Caller } from '../../shared/call.ts';
import { errnoOf, type HolmError } from '../../shared/errors.ts';
import type { Clock } from './copy.ts';
import { unknownCaller } from './gate.ts';

export const KEY_PREFIX = 'holm_sk_';
const LEEWAY_SECS = 30;

const Claims = z.object({
  ws: z.string().min(1),
  role: z.enum(['viewer', 'member', 'admin']),
  kind: z.enum(['call', 'key']).nullish(),
  sub: z.string().nullish(),
  exp: z.number().optional(),
});

/** What the console has vouched for. */
export interface Vouched {
  caller: Caller & { workspace: string };
  /** Only an API key has one. */
  key_id?: string;
}

/** Reads a call token or an API key, and throws a 401 for anything else. It knows nothing of revocation. */
export async function readCredential(
  sent: string,
  keysNamed: (kid?: string) => Promise<KeyObject[]>,
  now: Clock,
): Promise<Vouched> {
  const is_key = sent.startsWith(KEY_PREFIX);
  const jwt = is_key ? sent.slice(KEY_PREFIX.length) : sent;
  const refuse = (fault: string): HolmError =>
    unknownCaller(`The ${is_key ? 'API key' : 'token'} ${fault}. Get a new one from the console.`);

  const header = headerOf(jwt);
  if (!header) throw refuse("is neither this server's nor a JWT signed with EdDSA");
  const payload = await verified(jwt, await keysNamed(header.kid), now).catch((error) => {
    throw refuse(faultIn(error));
  });
  if (!payload) throw refuse("was not signed with a key of this server's console");

  const parsed = Claims.safeParse(payload);
  if (!parsed.success) throw refuse(`has no valid "${String(parsed.error.issues[0]?.path[0])}" claim`);
  const { ws: workspace, role, kind, sub, exp } = parsed.data;
  if (is_key !== (kind === 'key'))
    throw refuse(is_key ? 'holds a call token' : `is an API key without its "${KEY_PREFIX}"`);
  if (is_key ? !sub : exp === undefined) throw refuse(`has no "${is_key ? 'sub' : 'exp'}" claim`);
  return { caller: { role, workspace }, key_id: (is_key && sub) || undefined };
}

function headerOf(jwt: string): { kid?: string } | undefined {
  try {
    const { alg, kid } = decodeProtectedHeader(jwt);
    return alg === 'EdDSA' ? { kid: kid ?? undefined } : undefined;
  } catch {
    return undefined;
  }
}

/** The claims, if one of the keys signed them. */
async function verified(jwt: string, keys: KeyObject[], now: Clock): Promise<object | undefined> {
  for (const key of keys) {
    try {
      const { payload } = await jwtVerify(jwt, key, {
        algorithms: ['EdDSA'],
        issuer: 'console',
        audience: 'holmd',
        clockTolerance: LEEWAY_SECS,
        currentDate: new Date(now()),
      });
      return payload;
    } catch (error) {
      if (errnoOf(error) !== 'ERR_JWS_SIGNATURE_VERIFICATION_FAILED') throw error;
    }
  }
  return undefined;
}

function faultIn(error: unknown): string {
  if (errnoOf(error) === 'ERR_JWT_EXPIRED') return 'has expired';
  const { claim } = Object(error);
  if (claim === 'nbf') return "is not valid yet by this server's clock";
  return claim ? `has no valid "${claim}" claim` : 'is malformed';
}
