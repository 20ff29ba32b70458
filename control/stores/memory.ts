import type { KnownBox } from '../boxes/record.ts';
import type { Store } from './store.ts';

const MAX_GONE_BOXES = 10_000;

/** Forgets everything when the process ends. */
export class MemoryStore implements Store {
  readonly #boxes = new Map<string, KnownBox>();
  readonly #gone = new Set<string>();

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
