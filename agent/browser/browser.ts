import CDP from 'chrome-remote-interface';
import type { Deadline } from '../../shared/deadline.ts';
import { Tab } from './tab.ts';

const HOST = '127.0.0.1';
// Nothing announces that the port is open, or that a window has its first tab.
const POLL_MS = 15;

/** The agent's one connection to a screen's Chromium. */
export class Browser {
  readonly closed: Promise<void>;

  private constructor(private readonly client: CDP.Client) {
    this.closed = new Promise((resolve) => client.on('disconnect', resolve));
  }

  /** Waits for a browser that may still be starting. */
  static async connect(port: number, deadline: Deadline): Promise<Browser> {
    deadline.obstacle = `Chromium does not answer on port ${port}`;
    for (;;) {
      try {
        const { webSocketDebuggerUrl } = await deadline.race(CDP.Version({ host: HOST, port }));
        // `local` spares fetching the protocol's description, which is over a megabyte.
        return new Browser(await deadline.race(CDP({ target: webSocketDebuggerUrl, local: true })));
      } catch {
        await deadline.pass(POLL_MS);
      }
    }
  }

  /** Resolves once the first tab has been drawn. */
  async drawn(deadline: Deadline): Promise<void> {
    using tab = await this.#firstTab(deadline);
    await tab.drawn(deadline);
  }

  /** Loads `url` in the first tab, and gives the page the keyboard. */
  async show(url: string, deadline: Deadline): Promise<void> {
    using tab = await this.#firstTab(deadline);
    await tab.navigate(url, deadline);
    await tab.focus(deadline);
    await tab.drawn(deadline);
  }

  /** Whether it answers. A browser that is on its way out does not. */
  answers(): Promise<boolean> {
    const answer = this.client.send('Browser.getVersion').then(
      () => true,
      () => false,
    );
    return Promise.race([answer, this.closed.then(() => false)]);
  }

  /** Asks it to write its profile and exit. */
  quit(): void {
    // It may hang up before it answers.
    this.client.send('Browser.close').catch(() => {});
  }

  disconnect(): void {
    void this.client.close();
  }

  async #firstTab(deadline: Deadline): Promise<Tab> {
    deadline.obstacle = 'Chromium has no tab';
    for (;;) {
      const { targetInfos } = await deadline.race(this.client.send('Target.getTargets', {}));
      const page = targetInfos.find(({ type }) => type === 'page');
      if (page) return Tab.attach(this.client, page.targetId, deadline);
      await deadline.pass(POLL_MS);
    }
  }
}
