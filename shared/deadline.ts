import { setMaxListeners } from 'node:events';
import { abortReason, HolmError } from './errors.ts';

/**
 * The time a call has, handed to everything in it that waits. It ends when the time is up, when its
 * parent signal aborts, or when `abort` names a cause. Dispose of it when the call is over.
 */
export class Deadline implements Disposable {
  /** What the call is waiting for just now, as a clause; a timeout quotes it. */
  obstacle: string | undefined;
  readonly #controller = new AbortController();
  readonly #ends_ms: number;
  readonly #timer: NodeJS.Timeout;
  readonly #parent: AbortSignal | undefined;

  /** `what` opens the timeout's message: "Typing did not finish within 30 s". */
  constructor(within_ms: number, what: string, parent?: AbortSignal) {
    this.#ends_ms = performance.now() + within_ms;
    this.#timer = setTimeout(() => {
      const why = this.obstacle ? `: ${this.obstacle}` : '';
      this.abort(
        new HolmError('timeout', `${what} did not finish within ${spellDuration(within_ms)}${why}.`),
      );
    }, within_ms);
    // A call on a page asks all of its frames at once.
    setMaxListeners(0, this.signal);
    this.#parent = parent;
    if (parent?.aborted) this.#followParent();
    else parent?.addEventListener('abort', this.#followParent);
  }

  /** Aborts with a HolmError as its reason. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get remaining_ms(): number {
    return Math.max(0, this.#ends_ms - performance.now());
  }

  abort(cause: HolmError): void {
    this.#controller.abort(cause);
  }

  /** Throws if the call has ended. */
  check(): void {
    this.signal.throwIfAborted();
  }

  /** Waits for `work`, but no longer than the call lasts. */
  race<T>(work: Promise<T>): Promise<T> {
    return untilAborted(work, this.signal);
  }

  /** Ends the call if `signal` aborts before the result is disposed of. */
  follow(signal: AbortSignal): Disposable {
    const abort = (): void => this.abort(abortReason(signal));
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    return { [Symbol.dispose]: () => signal.removeEventListener('abort', abort) };
  }

  /** Lets time pass. This is for pauses that a caller asked for, and for polling where no event exists. */
  async pass(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    try {
      await this.race(
        new Promise((resolve) => {
          timer = setTimeout(resolve, ms);
        }),
      );
    } finally {
      clearTimeout(timer);
    }
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#parent?.removeEventListener('abort', this.#followParent);
  }

  readonly #followParent = (): void => {
    if (this.#parent) this.abort(abortReason(this.#parent));
  };
}

/** Settles as `work` does, or rejects as soon as `signal` aborts. The work itself goes on. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(abortReason(signal));
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Settles as `work` does, or with undefined after `ms`. The work itself goes on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A length of time as a person would say it. */
export function spellDuration(ms: number): string {
  const inUnit = (size: number, unit: string): string => `${Number((ms / size).toFixed(1))} ${unit}`;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return inUnit(1000, 's');
  return ms < 7_200_000 ? inUnit(60_000, 'min') : inUnit(3_600_000, 'h');
}
