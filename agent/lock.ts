import { spellDuration } from '../shared/deadline.ts';
import { abortReason, HolmError } from '../shared/errors.ts';

/** Gives calls their turn at a screen or a tab, one at a time and in the order they asked. */
export class Lock {
  /** The holder comes first. */
  readonly #queue: (() => void)[] = [];

  constructor(
    private readonly subject: string,
    private readonly within_ms: number,
  ) {}

  /** Resolves with the turn, which ends when it is disposed of. */
  acquire(signal?: AbortSignal): Promise<Disposable> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) return reject(abortReason(signal));
      const stopWaiting = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancel);
      };
      const grant = (): void => {
        stopWaiting();
        resolve({ [Symbol.dispose]: () => this.#leave(grant) });
      };
      const giveUp = (cause: HolmError): void => {
        stopWaiting();
        this.#leave(grant);
        reject(cause);
      };
      const cancel = (): void => signal && giveUp(abortReason(signal));
      const timer = setTimeout(() => giveUp(this.#busy()), this.within_ms);
      signal?.addEventListener('abort', cancel);
      if (this.#queue.push(grant) === 1) grant();
    });
  }

  /** Resolves once all who hold it or wait for it now are done. */
  async pass(signal?: AbortSignal): Promise<void> {
    if (this.#queue.length > 0) (await this.acquire(signal))[Symbol.dispose]();
  }

  #leave(place: () => void): void {
    const index = this.#queue.indexOf(place);
    if (index >= 0) this.#queue.splice(index, 1);
    if (index === 0) this.#queue[0]?.();
  }

  #busy(): HolmError {
    return new HolmError(
      'screen_unavailable',
      `Other calls kept ${this.subject} busy for ${spellDuration(this.within_ms)}, and this one did nothing. Send it again when they are done.`,
      { retryable: true },
    );
  }
}
