import { spellDuration } from '../../shared/deadline.ts';
import { abortReason, HolmError } from '../../shared/errors.ts';

/** Gives calls their turn at a screen, one at a time and in the order they asked. */
export class ScreenLock {
  /** The holder comes first. */
  readonly #queue: (() => void)[] = [];

  constructor(
    private readonly screen: number,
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

  #leave(place: () => void): void {
    const index = this.#queue.indexOf(place);
    if (index >= 0) this.#queue.splice(index, 1);
    if (index === 0) this.#queue[0]?.();
  }

  #busy(): HolmError {
    return new HolmError(
      'screen_unavailable',
      `Other calls kept screen ${this.screen} busy for ${spellDuration(this.within_ms)}, and this one did nothing. Send it again when they are done.`,
      { retryable: true },
    );
  }
}
