import { messageOf } from '../errors.ts';
import type { TraceEntry } from '../ops/trace-shapes.ts';
import { type Address, linkTo } from './address.ts';
import { api, boxPath, poll } from './api.ts';
import { badge, factsOf, forkButton, removeButton, resumeButton, stateOf, whyNoScreen } from './box-parts.ts';
import { el, fill, refill } from './dom.ts';
import { download, Frames } from './frames.ts';
import { LiveScreen } from './live-screen.ts';
import { action } from './prompts.ts';
import type { Roster } from './roster.ts';
import { Timeline } from './timeline/timeline.ts';

const TRACE_EVERY_MS = 1000;

/** One box, which may have ended: its timeline, and its screens live. */
export class BoxPage {
  readonly #title = el('div', 'name');
  readonly #tabs = el('nav', { className: 'switch', ariaLabel: 'Views' });
  readonly #actions = el('div', 'actions end');
  readonly #banner = el('p', { className: 'banner', role: 'status' });
  readonly #body = el('div', 'fills');
  readonly element = el(
    'div',
    'fills box-page',
    el('div', 'top', this.#title, this.#tabs, this.#actions),
    this.#banner,
    this.#body,
  );
  readonly #entries: TraceEntry[] = [];
  readonly #timeline: Timeline;
  #live: LiveScreen | undefined;
  #fault: string | undefined;
  /** The trace has been read to its end once, and for a box that has ended, for good. */
  #read: 'once' | 'for good' | undefined;

  constructor(
    readonly id: string,
    private readonly roster: Roster,
    private readonly signal: AbortSignal,
  ) {
    const frames = new Frames(signal);
    this.#timeline = new Timeline(
      {
        frame: (hash, source) => frames.addressOf(source ?? id, hash),
        actions: (up_to) => [forkButton('Fork from here', id, { up_to }, roster)],
        linkTo: (box, seq) => linkTo({ box, seq }),
        onMove: (seq) => history.replaceState(null, '', linkTo({ box: id, seq })),
      },
      signal,
    );
    roster.addEventListener('change', () => this.#draw(), { signal });
    void poll(TRACE_EVERY_MS, signal, () => this.#follow());
  }

  show({ screen, seq }: Address): void {
    this.#live = screen === undefined ? undefined : new LiveScreen(this.id, screen, this.roster);
    fill(this.#body, (this.#live ?? this.#timeline).element);
    if (!this.#live) this.#timeline.goTo(seq);
    this.#draw();
  }

  async #follow(): Promise<void> {
    const has_ended = this.roster.ended.has(this.id);
    if (this.#read === 'for good') return;
    try {
      for (let more = true; more; ) {
        const last = this.#entries.at(-1);
        const path = `${boxPath(this.id)}/trace${last ? `?after=${last.seq}` : ''}`;
        const { entries, next } = await api.json<{ entries: TraceEntry[]; next?: number }>(path, {
          signal: this.signal,
        });
        this.#entries.push(...entries);
        if (entries.length > 0) this.#timeline.add(entries);
        more = next !== undefined;
      }
      [this.#fault, this.#read] = [undefined, has_ended ? 'for good' : 'once'];
    } catch (error) {
      this.#fault = messageOf(error);
    }
    if (!this.signal.aborted) this.#draw();
  }

  #draw(): void {
    const { id, roster } = this;
    const box = roster.find(id);
    const is_known = box !== undefined || this.#entries.length > 0;
    const [state, facts] = [is_known && stateOf(box, roster), box && factsOf(box)];
    refill(this.#title, [state, facts], () => [
      el('h1', 'id', id),
      state && badge(state),
      facts && el('p', 'facts', facts),
    ]);
    refill(this.#tabs, [box?.screens, this.#live?.screen], () => [
      this.#tab('Timeline'),
      ...Array.from({ length: box?.screens ?? 0 }, (_, screen) =>
        this.#tab(box?.screens === 1 ? 'Watch' : `Screen ${screen}`, screen),
      ),
    ]);
    refill(this.#actions, [box?.state, this.#read], () => [
      box && resumeButton(box, roster),
      this.#read && action('Download', () => download(id, [...this.#entries])),
      box?.state === 'ready' && forkButton('Fork by snapshot', id, { mode: 'snapshot' }, roster),
      box && removeButton(box, roster),
    ]);
    this.#body.hidden = !is_known;
    const notice = this.#live && is_known ? undefined : ((box && whyNoScreen(box)) ?? this.#fault);
    refill(this.#banner, [notice], () => [notice]);
    this.#live?.draw();
  }

  #tab(label: string, screen?: number): HTMLElement {
    const ariaCurrent = screen === this.#live?.screen ? 'page' : null;
    return el('a', { className: 'button', href: linkTo({ box: this.id, screen }), ariaCurrent }, label);
  }
}
