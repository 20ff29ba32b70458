import type CDP from 'chrome-remote-interface';
import { type Deadline, within } from '../../shared/deadline.ts';
import { HolmError, messageOf } from '../../shared/errors.ts';

/** A page that has begun to show is left to finish in its own time after this long. */
const LOAD_WITHIN_MS = 10_000;
const DRAW_WITHIN_MS = 3000;
const MAX_URL_SHOWN = 200;

const TWO_FRAMES = 'new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))';

/** A session with one tab, which ends when it is disposed of. */
export class Tab implements Disposable {
  /** An open dialog stops its page from loading, drawing and answering. */
  readonly #dialog_opened: Promise<void>;
  readonly #listeners: [string, (event: object) => void][] = [];

  private constructor(
    private readonly client: CDP.Client,
    private readonly session: string,
  ) {
    this.#dialog_opened = new Promise((resolve) => this.#on('Page.javascriptDialogOpening', () => resolve()));
  }

  static async attach(client: CDP.Client, targetId: string, deadline: Deadline): Promise<Tab> {
    const { sessionId } = await deadline.race(
      client.send('Target.attachToTarget', { targetId, flatten: true }),
    );
    return new Tab(client, sessionId);
  }

  /** Fails if the address cannot be loaded. A page that is only slow to finish is no failure. */
  async navigate(url: string, deadline: Deadline): Promise<void> {
    const shown = JSON.stringify(url.length > MAX_URL_SHOWN ? `${url.slice(0, MAX_URL_SHOWN)}…` : url);
    deadline.obstacle = `${shown} has not answered`;
    await deadline.race(this.client.send('Page.enable', undefined, this.session));
    // This also follows a page that sends the tab on to another before it has loaded.
    const loaded = new Promise<void>((resolve) => {
      this.#on('Page.frameNavigated', () => this.#on('Page.loadEventFired', () => resolve()));
    });
    const navigation = this.client.send('Page.navigate', { url }, this.session);
    const { errorText, loaderId } = await deadline.race(
      navigation.catch((error) => ({ errorText: messageOf(error), loaderId: undefined })),
    );
    if (errorText) {
      throw new HolmError(
        'failed',
        `Chromium could not load ${shown}: ${errorText}. Check the address, and that the box can reach it.`,
      );
    }
    // A move within the same document has no loader, and nothing to load.
    if (loaderId) await deadline.race(within(LOAD_WITHIN_MS, Promise.race([loaded, this.#dialog_opened])));
  }

  /** Moves the keyboard from the address bar to the page. */
  async focus(deadline: Deadline): Promise<void> {
    await deadline.race(this.client.send('Page.bringToFront', undefined, this.session));
  }

  /** Chromium drops the input that reaches a page before its first frame. */
  async drawn(deadline: Deadline): Promise<void> {
    const frames = this.client.send(
      'Runtime.evaluate',
      { expression: TWO_FRAMES, awaitPromise: true },
      this.session,
    );
    // A page that navigates meanwhile never answers the question.
    await deadline.race(within(DRAW_WITHIN_MS, Promise.race([frames.catch(() => {}), this.#dialog_opened])));
  }

  [Symbol.dispose](): void {
    for (const [name, listener] of this.#listeners) Object(this.client).off(name, listener);
    this.client.send('Target.detachFromTarget', { sessionId: this.session }).catch(() => {});
  }

  #on(event: string, listener: (event: object) => void): void {
    const name = `${event}.${this.session}`;
    this.client.on(name, listener);
    this.#listeners.push([name, listener]);
  }
}
