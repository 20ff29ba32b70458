const MAX_RESTARTS = 5;
const PERIOD_MS = 60_000;

/** Bounds a crash loop. */
export class Restarts {
  #times_ms: number[] = [];

  /** Counts one more, unless there have been too many of late. */
  allow(): boolean {
    const now_ms = performance.now();
    this.#times_ms = this.#times_ms.filter((time_ms) => now_ms - time_ms < PERIOD_MS);
    if (this.#times_ms.length >= MAX_RESTARTS) return false;
    this.#times_ms.push(now_ms);
    return true;
  }

  forget(): void {
    this.#times_ms = [];
  }
}
