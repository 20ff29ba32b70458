import type { ServerContext } from '@modelcontextprotocol/server';

const REPORT_EVERY_MS = 2000;
const MAX_MESSAGE_CHARS = 200;

/**
 * Tells a host that asked for progress that its call is alive. Reports keep a steady pace, because a host
 * restarts its timeout on each, and a build both floods and falls silent.
 */
export class Progress implements Disposable {
  readonly #request: ServerContext['mcpReq'];
  readonly #timer = setInterval(() => this.#report(), REPORT_EVERY_MS);
  #message: string | undefined;
  #reports = 0;

  constructor(request: ServerContext['mcpReq']) {
    this.#request = request;
  }

  /** The last line of `text` goes out with the next report, or at once if there has been none. */
  note(text: string): void {
    this.#message =
      text
        .trim()
        .split(/[\r\n]/)
        .at(-1)
        ?.slice(0, MAX_MESSAGE_CHARS) || this.#message;
    if (this.#reports === 0) this.#report();
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #report(): void {
    const progressToken = this.#request._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#reports, message: this.#message };
    // A host that has gone cancels the call by another road.
    this.#request.notify({ method: 'notifications/progress', params }).catch(() => {});
  }
}
