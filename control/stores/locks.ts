import { setTimeout as after } from 'node:timers/promises';
import { pending } from '../../shared/bell.ts';
import { untilAborted } from '../../shared/deadline.ts';
import type { Backend } from './backend.ts';

// Waiting inside the database would hold up the one connection that all of a process's locks are on.
const RETRY_MS = 40;

/** Named locks: within this process, and among all the servers on a store that has locks of its own. */
export class Locks {
  /** Under each name, the turn of the last in line. */
  readonly #lines = new Map<string, Promise<void>>();

  constructor(private readonly backend: Pick<Backend, 'tryLock'> = {}) {}

  /** Does `work` when it is this caller's turn. `signal` ends the wait, and not the work. */
  async holding<Result>(name: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    using _turn = await this.#turn(name, signal);
    for (;;) {
      await using held = await this.#shared(name);
      if (held) return await work();
      await untilAborted(after(RETRY_MS), signal);
    }
  }

  /** Does `work` unless somebody has the lock, and then gives undefined. */
  async ifFree<Result>(name: string, work: () => Promise<Result>): Promise<Result | undefined> {
    if (this.#lines.has(name)) return undefined;
    using _turn = await this.#turn(name);
    await using held = await this.#shared(name);
    return held && (await work());
  }

  async #shared(name: string): Promise<AsyncDisposable | undefined> {
    return this.backend.tryLock ? this.backend.tryLock(name) : { [Symbol.asyncDispose]: async () => {} };
  }

  async #turn(name: string, signal?: AbortSignal): Promise<Disposable> {
    const earlier = this.#lines.get(name);
    const mine = pending<void>();
    const turn = earlier ? earlier.then(() => mine.promise) : mine.promise;
    this.#lines.set(name, turn);
    void turn.then(() => this.#lines.get(name) === turn && this.#lines.delete(name));
    if (earlier)
      await untilAborted(earlier, signal).catch((error) => {
        mine.resolve();
        throw error;
      });
    return { [Symbol.dispose]: () => mine.resolve() };
  }
}
