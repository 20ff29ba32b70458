import type { Box } from '../ops/boxes.ts';
import type { ServerEvent } from '../ops/trace-shapes.ts';
import { api, boxPath } from './api.ts';

/**
 * The boxes, those that have ended, and the screens that are handed over. The last two are read from the server's
 * events, since asking a box would keep it from idling out. It sends `change` after each refresh.
 */
export class Roster extends EventTarget {
  boxes: Box[] = [];
  /** By box, oldest first. */
  readonly ended = new Map<string, ServerEvent>();
  readonly #held = new Map<string, Set<number>>();
  #after = 0;
  #refreshed: Promise<unknown> = Promise.resolve();

  find(id: string): Box | undefined {
    return this.boxes.find((box) => box.id === id);
  }

  /** The screens of a box that a person has. */
  heldIn(id: string): Set<number> {
    const screens = this.#held.get(id) ?? new Set();
    this.#held.set(id, screens);
    return screens;
  }

  /** One at a time, so that an older answer never replaces a newer. */
  refresh(): Promise<void> {
    const refreshed = this.#refreshed.then(() => this.#read());
    // A server that comes back may count its events from the start again.
    this.#refreshed = refreshed.catch(() => (this.#after = 0));
    return refreshed;
  }

  /** A refresh that has all that a box has done until now. Reading its trace makes the server fetch that. */
  async catchUpWith(id: string): Promise<void> {
    await api.fetch(`${boxPath(id)}/trace?limit=1`);
    await this.refresh();
  }

  async #read(): Promise<void> {
    const { boxes } = await api.json<{ boxes: Box[] }>('/v1/boxes');
    for (let more = true; more; ) {
      const page = await api.json<{ events: ServerEvent[]; next: number; more: boolean }>(
        `/v1/events?after=${this.#after}&limit=1000`,
      );
      for (const event of page.events) this.#hear(event);
      [this.#after, more] = [page.next, page.more];
    }
    this.boxes = boxes.filter(({ state }) => state !== 'gone');
    this.dispatchEvent(new Event('change'));
  }

  #hear(event: ServerEvent): void {
    const { kind, box_id, data } = event;
    if (box_id === undefined) return;
    if (kind === 'screen.taken_over') this.heldIn(box_id).add(Number(data?.screen));
    if (kind === 'screen.given_back') this.heldIn(box_id).delete(Number(data?.screen));
    if (kind === 'box.stopped' || kind === 'box.removed') this.#held.delete(box_id);
    if (kind === 'box.removed') this.ended.set(box_id, event);
  }
}
