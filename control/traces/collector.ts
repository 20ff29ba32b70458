import { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import type { Directory } from '../boxes/directory.ts';
import type { Links } from '../boxes/links.ts';
import { Locks } from '../stores/locks.ts';
import type { History } from './history.ts';

const SOON_MS = 500;
const ANSWER_WITHIN_MS = 10_000;
/** A box is not trusted ever to say that there is no more. A full logbook takes fewer than these. */
const MAX_READS = 100;

interface Manner {
  /** Have the box take the frames that are due. */
  look?: boolean;
  within_ms?: number;
}

/** Brings each box's steps from its logbook into its trace. Any number of servers may do so at once. */
export class Collector {
  readonly #turns = new Locks();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** Boxes with steps that the store would not take. */
  readonly #behind = new Set<string>();
  #closed = false;

  constructor(
    private readonly directory: Directory,
    private readonly links: Links,
    private readonly history: History,
    private readonly durable: boolean,
  ) {}

  /** Runs a call that acts on a box. With a durable store, it is in the trace before it is answered. */
  async acting<Result>(id: string, keyed: boolean, call: () => Promise<Result>): Promise<Result> {
    if (!this.durable) return this.looking(id, call);
    if (this.#behind.has(id)) await this.collect(id);
    const result = await call().catch(async (error) => {
      if (!isOutOfReach(error)) await this.collect(id).catch(() => {});
      throw error;
    });
    await this.collect(id).catch(({ message }: HolmError) => {
      const story = 'The call has taken effect, and joins the trace once the store is back.';
      throw new HolmError('unavailable', `${story} ${message}`, { retryable: keyed });
    });
    return result;
  }

  /** Runs a call whose answer need not wait for the trace. */
  async looking<Result>(id: string, call: () => Promise<Result>): Promise<Result> {
    try {
      return await call();
    } finally {
      this.soon(id);
    }
  }

  soon(id: string): void {
    if (!this.history.served || this.#closed || this.#timers.has(id)) return;
    // A store that fails is tried again, and the calls that need it report it.
    const timer = setTimeout(() => void this.collect(id).catch(() => {}), SOON_MS);
    this.#timers.set(id, timer.unref());
  }

  /** Takes all that a box has before it goes out of reach, and leaves it alone from then on. */
  async finish(id: string, within_ms: number): Promise<void> {
    if (this.history.served) await this.collect(id, { look: true, within_ms });
    this.#cancel(id);
  }

  /** A failure of the store is thrown. If it is the box that cannot be asked, this resolves with why. */
  collect(id: string, manner: Manner = {}): Promise<HolmError | undefined> {
    return this.#turns.holding(id, async () => {
      this.#cancel(id);
      this.#behind.delete(id);
      return this.#readAll(id, manner).catch((thrown) => {
        const error = HolmError.from(thrown);
        if (error.code !== 'unavailable') return error;
        this.#behind.add(id);
        this.soon(id);
        throw error;
      });
    });
  }

  close(): void {
    this.#closed = true;
    for (const id of [...this.#timers.keys()]) this.#cancel(id);
  }

  async #readAll(id: string, { look, within_ms = ANSWER_WITHIN_MS }: Manner): Promise<HolmError | undefined> {
    const record = await this.directory.recordOf(id);
    const trace = await this.history.begun(record);
    for (let reads = 0; reads < MAX_READS; reads++) {
      const input = { after: (await trace.end()).mark, look: look && reads === 0 };
      using deadline = new Deadline(within_ms, `Reading the steps of box ${id}`);
      const reply = await this.links
        .call(id, { op: 'read_steps', input, signal: deadline.signal })
        .catch(HolmError.from);
      if (reply instanceof HolmError) return reply;
      await this.history.addSteps(record, reply.steps);
      if (reply.expecting) this.soon(id);
      if (!reply.more && (await trace.end()).mark >= (reply.steps.at(-1)?.n ?? 0)) break;
    }
    return undefined;
  }

  #cancel(id: string): void {
    clearTimeout(this.#timers.get(id));
    this.#timers.delete(id);
  }
}

function isOutOfReach(error: unknown): boolean {
  return ['transport', 'gone', 'unavailable'].includes(HolmError.from(error).code);
}
