import { HolmError } from '../../shared/errors.ts';
import type { KnownBox } from '../boxes/record.ts';
import type { States, Store } from './store.ts';

const MAX_GONE_BOXES = 10_000;
const MAX_STATES_MIB = 256;

/** Forgets everything when the process ends. */
export class MemoryStore implements Store {
  readonly #boxes = new Map<string, KnownBox>();
  readonly #gone = new Set<string>();

  constructor(readonly states: States = new MemoryStates()) {}

  async getBox(id: string): Promise<KnownBox | undefined> {
    return this.#boxes.get(id);
  }

  async putBox(box: KnownBox): Promise<void> {
    this.#boxes.set(box.record.id, box);
    if (box.gone) this.#gone.add(box.record.id);
    const [oldest] = this.#gone;
    if (oldest && this.#gone.size > MAX_GONE_BOXES) await this.deleteBox(oldest);
  }

  async deleteBox(id: string): Promise<void> {
    this.#boxes.delete(id);
    this.#gone.delete(id);
  }

  async listBoxes(): Promise<KnownBox[]> {
    return [...this.#boxes.values()];
  }
}

class MemoryStates implements States {
  readonly where = 'on this server, which forgets its states when it restarts';
  readonly #states = new Map<string, Buffer>();

  async get(name: string): Promise<string | undefined> {
    return this.#states.get(name)?.toString();
  }

  async put(name: string, json: string): Promise<void> {
    const state = Buffer.from(json);
    const bytes = [...new Map(this.#states).set(name, state).values()].reduce(
      (sum, { length }) => sum + length,
      0,
    );
    if (bytes > MAX_STATES_MIB * 1024 ** 2)
      throw new HolmError(
        'denied',
        `The saved states would pass ${MAX_STATES_MIB} MiB together. Remove one first.`,
      );
    this.#states.set(name, state);
  }

  async delete(name: string): Promise<boolean> {
    return this.#states.delete(name);
  }

  async list(): Promise<string[]> {
    return [...this.#states.keys()].sort();
  }
}
