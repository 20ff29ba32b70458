import type { Output, Parsed } from '../../shared/ops/table.ts';
import { ServerEvent } from '../../shared/ops/trace-shapes.ts';
import type { Documents } from '../stores/documents.ts';
import { Ledger } from '../stores/ledger.ts';

const KEEP_MS = 7 * 86_400_000;
/** One call looks at no more, so that a quiet workspace on a busy server gets its answer in time. */
const MAX_SCANNED = 5000;

const Kept = ServerEvent.omit({ seq: true });
export type News = Omit<ServerEvent, 'seq' | 'at_ms'>;

/** What has happened on all the servers of a store, in one order. */
export class Events {
  readonly #ledger: Ledger<Omit<ServerEvent, 'seq'>>;

  constructor(documents: Documents) {
    this.#ledger = new Ledger(documents, 'events/', Kept, 1);
  }

  async add(news: News): Promise<void> {
    await this.#ledger.append(() => ({ items: [{ at_ms: Date.now(), ...news }] }));
  }

  /** With no workspace, those of all. */
  async list({ after, limit }: Parsed<'list_events'>, workspace?: string): Promise<Output<'list_events'>> {
    const events: ServerEvent[] = [];
    let [next, scanned] = [after, 0];
    for await (const event of this.#ledger.after(after)) {
      const is_theirs = workspace === undefined || event.owner === workspace;
      if ((is_theirs && events.length === limit) || scanned++ === MAX_SCANNED)
        return { events, next, more: true };
      if (is_theirs) events.push(event);
      next = event.seq;
    }
    return { events, next, more: false };
  }

  async prune(now_ms: number): Promise<void> {
    await this.#ledger.prune(now_ms - KEEP_MS);
  }
}
