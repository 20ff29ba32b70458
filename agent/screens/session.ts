import { setMaxListeners } from 'node:events';
import { type Deadline, within } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { openUrl } from '../browser/actions/navigate.ts';
import type { Browser } from '../browser/browser.ts';
import type { Desktop } from '../desktop/desktop.ts';
import type { Program } from './program.ts';
import type { Stage } from './stage.ts';

/** A browser that says nothing for this long is busy or frozen, and the screen can be used without it. */
const ANSWER_WITHIN_MS = 2000;

/** A screen in working order: one run of its display server with one run of its browser. It is lost with either. */
export class Session {
  readonly desktop: Desktop;
  readonly #lost = new AbortController();

  constructor(
    private readonly stage: Stage,
    private readonly program: Program,
    readonly browser: Browser,
  ) {
    this.desktop = stage.desktop;
    setMaxListeners(0, this.lost);
    void Promise.race([stage.ended, program.ended, browser.closed]).then(() => this.#lose());
  }

  /** Aborts with the cause. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Asks the kernel, which knows of a kill before any event arrives. */
  holds(): boolean {
    if (!this.lost.aborted && !(this.stage.alive && this.program.alive)) this.#lose();
    return !this.lost.aborted;
  }

  /** Asks the programs themselves. One that was asked to exit looks well to the kernel until it has. */
  async probe(): Promise<void> {
    const answers = Promise.all([this.browser.answers(), this.stage.answers()]);
    if ((await within(ANSWER_WITHIN_MS, answers))?.includes(false)) this.#lose();
  }

  /** Does `work`, and fails it with the cause if the session is lost meanwhile, whatever it made of that. */
  async guard<T>(deadline: Deadline, work: () => Promise<T>): Promise<T> {
    using _following = deadline.follow(this.lost);
    return await work().finally(() => {
      if (!this.holds()) throw this.lost.reason;
    });
  }

  /** Resolves when `url` is on the screen and takes input. */
  show(url: string, deadline: Deadline): Promise<void> {
    return this.guard(deadline, async () => {
      await openUrl(this.browser, { url, target: 'current' }, deadline).catch(unlessDialog);
      await this.stage.rest(deadline);
    });
  }

  #lose(): void {
    if (this.lost.aborted) return;
    const message = this.stage.alive
      ? `${this.program.obituary()} A new one is starting, without the old tabs.`
      : `${this.stage.server.obituary()} A new desktop is starting, without the old windows and tabs.`;
    this.#lost.abort(new HolmError('screen_unavailable', message, { retryable: true }));
  }
}

/** A page that greets its visitor with a question has been shown all the same. */
function unlessDialog(error: unknown): void {
  if (!(error instanceof HolmError && error.code === 'denied')) throw error;
}
