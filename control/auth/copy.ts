import { setTimeout as after } from 'node:timers/promises';
import { HolmError } from '../../shared/errors.ts';
import { log } from '../../shared/log.ts';

/** Until there is a first copy every caller is refused, so the tries come close together. */
const FIRST_RETRY_MS = 2000;
/** A source that failed last time may hang again, and must not add its whole timeout to calls. */
const DOUBTFUL_WAIT_MS = 1000;

export type Clock = () => number;

/** Whether `period_ms` has passed. A clock that was set back makes nothing last longer. */
export function isDue(since_ms: number, period_ms: number, now: Clock): boolean {
  const age_ms = now() - since_ms;
  return age_ms >= period_ms || age_ms < 0;
}

/** A copy of something kept elsewhere. It is read again when it is needed and old, so it needs no timer. */
export class Copy<Value> {
  #value: Value | undefined;
  #tried_ms = -Infinity;
  #failed = false;
  #reading: Promise<void> | undefined;

  constructor(
    private readonly what: string,
    private readonly read: () => Promise<Value>,
    private readonly good_for_ms: number,
    private readonly now: Clock,
  ) {}

  get held(): Value | undefined {
    return this.#value;
  }

  /** While the source cannot be read, the last copy stands. With none, this is `unavailable`. */
  async get(): Promise<Value> {
    const period_ms = this.#value ? this.good_for_ms : Math.min(this.good_for_ms, FIRST_RETRY_MS);
    const reading = isDue(this.#tried_ms, period_ms, this.now) ? this.renew() : this.#reading;
    if (reading && this.#failed && this.#value)
      await Promise.race([reading, after(DOUBTFUL_WAIT_MS, undefined, { ref: false })]);
    else await reading;
    if (this.#value) return this.#value;
    throw new HolmError(
      'unavailable',
      `The credential cannot be checked, as this server has not been able to read ${this.what}. Try again; the server's log has the cause.`,
    );
  }

  /** Reads it now, unless that is under way. This never fails. */
  renew(): Promise<void> {
    this.#reading ??= this.#take().finally(() => (this.#reading = undefined));
    return this.#reading;
  }

  async #take(): Promise<void> {
    // A copy is as old as its request.
    this.#tried_ms = this.now();
    try {
      this.#value = await this.read();
      if (this.#failed) log(`read ${this.what} again`);
      this.#failed = false;
    } catch (error) {
      if (!this.#failed) log(`could not read ${this.what}`, error);
      this.#failed = true;
    }
  }
}
