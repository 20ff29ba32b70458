import { HolmError } from '../shared/errors.ts';
import { pack } from '../shared/link/message.ts';

const MAX_KEY_CHARS = 255;
const MAX_KEYS = 100_000;
const MAX_KEPT_BYTES = 256 * 1024 * 1024;

interface Kept {
  request: string;
  outcome: Promise<unknown>;
  bytes: number;
}

/** The first outcome under each idempotency key. When it is full, the oldest are forgotten. */
export class Idempotency {
  readonly #kept = new Map<string, Kept>();
  #bytes = 0;

  /** `request` is a digest of all that must be the same in a repeat. */
  async once(
    key: string,
    request: string,
    work: () => Promise<unknown>,
    signal?: AbortSignal,
  ): Promise<unknown> {
    if (typeof key !== 'string' || key.length === 0 || key.length > MAX_KEY_CHARS) {
      throw new HolmError('bad_request', `An idempotency key is 1 to ${MAX_KEY_CHARS} characters.`);
    }
    const earlier = this.#kept.get(key);
    if (earlier?.request === request) return earlier.outcome;
    if (earlier)
      throw new HolmError('denied', 'That idempotency key was used for another request. Use a new key.');

    const kept = { request, outcome: work(), bytes: 0 };
    this.#kept.set(key, kept);
    try {
      const result = await kept.outcome;
      this.#weigh(key, kept, result);
      return result;
    } catch (error) {
      // A retry should get a real second try. Whatever reached a box is guarded by that box's journal.
      if (signal?.aborted || HolmError.from(error).retryable) this.#kept.delete(key);
      else this.#weigh(key, kept, error);
      throw error;
    }
  }

  #weigh(key: string, kept: Kept, outcome: unknown): void {
    if (this.#kept.get(key) !== kept) return;
    kept.bytes = pack(outcome).length;
    this.#bytes += kept.bytes;
    for (const [oldest, { bytes }] of this.#kept) {
      if (this.#kept.size <= MAX_KEYS && this.#bytes <= MAX_KEPT_BYTES) break;
      this.#kept.delete(oldest);
      this.#bytes -= bytes;
    }
  }
}
