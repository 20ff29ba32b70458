const DEFAULT_HOLD_MS = 10_000;

/** How long a press is to last. */
export interface HoldTerm {
  hold_ms?: number | undefined;
  in_batch: boolean;
}

interface Hold<Name> {
  name: Name;
  release: () => void;
  /** Missing for a press that ends with its batch. */
  until_ms?: number;
  timer?: NodeJS.Timeout;
}

/** Presses that outlive their call. Each lets go by itself: when its time is up, or its batch ends. */
export class Holds<Id, Name> {
  /** Told of each press that ends with no call for it. */
  onLetGo: ((name: Name) => void) | undefined;
  readonly #holds = new Map<Id, Hold<Name>>();

  get size(): number {
    return this.#holds.size;
  }

  has(id: Id): boolean {
    return this.#holds.has(id);
  }

  /** Records a press. It has no time of its own until `limit` gives it one. */
  add(id: Id, name: Name, release: () => void): void {
    this.#holds.set(id, { name, release });
  }

  /** Starts the clock of a press, or starts it anew. */
  limit(id: Id, { hold_ms, in_batch }: HoldTerm): { until_ms?: number } {
    const hold = this.#holds.get(id);
    if (!hold) return {};
    clearTimeout(hold.timer);
    hold.until_ms = undefined;
    if (hold_ms === undefined && in_batch) return {};
    const term_ms = hold_ms ?? DEFAULT_HOLD_MS;
    hold.timer = setTimeout(() => this.#letGo(id), term_ms).unref();
    hold.until_ms = Date.now() + term_ms;
    return { until_ms: hold.until_ms };
  }

  /** Returns whether it was down. */
  release(id: Id): boolean {
    const hold = this.#holds.get(id);
    if (!hold) return false;
    this.#holds.delete(id);
    clearTimeout(hold.timer);
    hold.release();
    return true;
  }

  releaseAll(): void {
    for (const id of [...this.#holds.keys()].reverse()) this.#letGo(id);
  }

  /** Lets go of the presses that have no time of their own. */
  endBatch(): { released: Name[]; holding: { name: Name; until_ms: number }[] } {
    const released: Name[] = [];
    const holding: { name: Name; until_ms: number }[] = [];
    for (const [id, { name, until_ms }] of this.#holds) {
      if (until_ms !== undefined) holding.push({ name, until_ms });
      else if (this.#letGo(id)) released.push(name);
    }
    return { released, holding };
  }

  #letGo(id: Id): boolean {
    const hold = this.#holds.get(id);
    if (hold) this.onLetGo?.(hold.name);
    return this.release(id);
  }
}
