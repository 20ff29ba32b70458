import type { SigningKey } from '../auth/signing-key.ts';
import type { Registry } from '../runtimes/registry.ts';
import type { Store } from '../stores/store.ts';
import { Directory } from './directory.ts';
import { Links } from './links.ts';

/** The boxes of one control plane, and what it takes to find and reach them. */
export class Fleet {
  readonly directory: Directory;
  readonly links: Links;
  /** Boxes that exist, but whose desktop this process is still waiting for. */
  readonly starting = new Set<string>();
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(
    readonly registry: Registry,
    readonly store: Store,
    readonly key: SigningKey,
    now?: () => number,
  ) {
    this.directory = new Directory(registry, store, key.id, now);
    this.links = new Links(this.directory, key);
  }

  /** Runs changes to one box's state one after another. */
  async inTurn<Result>(id: string, change: () => Promise<Result>): Promise<Result> {
    const turn = (this.#turns.get(id) ?? Promise.resolve()).then(change, change);
    this.#turns.set(id, turn);
    try {
      return await turn;
    } finally {
      if (this.#turns.get(id) === turn) this.#turns.delete(id);
    }
  }
}
