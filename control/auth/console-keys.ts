import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import type { ConsoleLink } from './console-link.ts';
import { rawPublicKey } from './console-settings.ts';
import { type Clock, Copy, isDue } from './copy.ts';

const GOOD_FOR_MS = 5 * 60_000;
/** Anyone can make up a kid, and must not be able to flood the console that way. */
const UNKNOWN_KID_EVERY_MS = 30_000;

const Jwk = z.object({ kid: z.string().nullish(), x: z.string(), crv: z.literal('Ed25519').nullish() });

type KeySet = { kid?: string | null; key: KeyObject }[];

/** The public keys that the console publishes. */
export class ConsoleKeys {
  readonly #set: Copy<KeySet>;
  #missed_ms = -Infinity;

  constructor(
    link: ConsoleLink,
    private readonly now: Clock,
  ) {
    const read = async (): Promise<KeySet> => (await link.keys()).keys.flatMap(usable);
    this.#set = new Copy("the console's public keys", read, GOOD_FOR_MS, now);
  }

  /** Those that may have signed a token. One with no kid is tried against all. */
  async named(kid?: string): Promise<KeyObject[]> {
    const among = (set: KeySet): KeyObject[] =>
      set.flatMap((entry) => (kid === undefined || entry.kid === kid ? [entry.key] : []));
    const before = this.#set.held;
    const set = await this.#set.get();
    if (kid === undefined || set !== before || among(set).length > 0) return among(set);
    if (isDue(this.#missed_ms, UNKNOWN_KID_EVERY_MS, this.now)) {
      this.#missed_ms = this.now();
      void this.#set.renew();
    }
    return among(await this.#set.get());
  }
}

function usable(entry: unknown): KeySet {
  const jwk = Jwk.safeParse(entry).data;
  const key = jwk && rawPublicKey(Buffer.from(jwk.x, 'base64url'));
  return key ? [{ kid: jwk.kid, key }] : [];
}
