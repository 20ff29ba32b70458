import type { Protocol } from 'devtools-protocol';
import type { Channel } from './cdp.ts';

export interface Navigation {
  url: string;
  /** `asked` may come to nothing, since a page or a person can still cancel it. */
  phase: 'asked' | 'started' | 'committed' | 'parsed' | 'done';
  began_ms: number;
  phase_ms: number;
  /** It brought a new document. A download, or an answer with no content, does not. */
  arrived: boolean;
  /** What it brought is the browser's own error page. */
  failed: boolean;
}

/** The latest navigation of each frame of a tab. */
export class Navigations {
  readonly #latest = new Map<string, Navigation>();

  constructor(
    private readonly main_id: string,
    private readonly announce: () => void,
  ) {}

  of(frame_id: string): Navigation | undefined {
    return this.#latest.get(frame_id);
  }

  /** The address that the tab is waiting for. Until it answers, Chromium holds back commands to the page. */
  get awaited(): string | undefined {
    const main = this.of(this.main_id);
    return main?.phase === 'started' ? main.url : undefined;
  }

  /** Makes up for the news of an arrival, which a page does not send if it came before DevTools was listening. */
  catchUp({ id, unreachableUrl }: Protocol.Page.Frame): void {
    const navigation = this.of(id);
    if (!navigation) return;
    const phase = navigation.phase === 'started' ? 'committed' : navigation.phase;
    this.#advance(id, phase, { arrived: true, failed: unreachableUrl !== undefined });
  }

  watch(channel: Channel): void {
    channel.on('Page.frameRequestedNavigation', ({ frameId, url, disposition }) => {
      if (disposition === 'currentTab') this.#begin(frameId, url, 'asked');
    });
    channel.on('Page.frameStartedNavigating', ({ frameId, url }) => this.#begin(frameId, url, 'started'));
    channel.on('Page.frameNavigated', ({ frame: { id, url, unreachableUrl } }) => {
      const facts = { url: unreachableUrl ?? url, arrived: true, failed: unreachableUrl !== undefined };
      if (this.of(id)?.phase !== 'started') this.#begin(id, url, 'started');
      this.#advance(id, 'committed', facts);
    });
    channel.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      const latest = this.of(frameId);
      if (latest?.url === url && !latest.arrived) this.#advance(frameId, 'done', { arrived: true });
    });
    channel.on('Page.domContentEventFired', () => {
      if (this.of(this.main_id)?.phase === 'committed') this.#advance(this.main_id, 'parsed');
    });
    channel.on('Page.frameStoppedLoading', ({ frameId }) => {
      if (this.of(frameId)?.phase !== 'asked') this.#advance(frameId, 'done');
    });
    channel.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove') this.#latest.delete(frameId);
      this.announce();
    });
  }

  #begin(frame_id: string, url: string, phase: Navigation['phase']): void {
    const now_ms = performance.now();
    this.#latest.set(frame_id, {
      url,
      phase,
      began_ms: now_ms,
      phase_ms: now_ms,
      arrived: false,
      failed: false,
    });
    this.announce();
  }

  #advance(frame_id: string, phase: Navigation['phase'], facts?: Partial<Navigation>): void {
    const navigation = this.of(frame_id);
    if (navigation) Object.assign(navigation, { phase, phase_ms: performance.now(), ...facts });
    this.announce();
  }
}
