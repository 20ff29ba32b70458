import { log } from '../../shared/log.ts';
import type { ConsoleLink } from './console-link.ts';
import { type Clock, isDue } from './copy.ts';

const EVERY_MS = 60_000;

/** Tells the console when each API key was last used. */
export class Usage {
  #used = new Map<string, number>();
  #reported_ms: number;
  #reporting = Promise.resolve();

  constructor(
    private readonly link: ConsoleLink,
    private readonly now: Clock,
  ) {
    this.#reported_ms = now();
  }

  note(key_id: string): void {
    this.#used.set(key_id, this.now());
  }

  async reportIfDue(): Promise<void> {
    if (this.#used.size > 0 && isDue(this.#reported_ms, EVERY_MS, this.now)) await this.report();
  }

  /** What the console does not take goes with the next report. This never fails. */
  report(): Promise<void> {
    this.#reported_ms = this.now();
    this.#reporting = this.#reporting.then(async () => {
      const used = this.#used;
      if (used.size === 0) return;
      this.#used = new Map();
      await this.link.report(Object.fromEntries(used)).catch((error) => {
        log('could not report the use of API keys', error);
        this.#used = new Map([...used, ...this.#used]);
      });
    });
    return this.#reporting;
  }
}
