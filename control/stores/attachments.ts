import type { Backend } from './backend.ts';

/** Large values that a ledger's items name. Each key ends in its time, so that pruning reads no value. */
export class Attachments {
  /** `folder` ends in its slash. */
  constructor(
    private readonly backend: Backend,
    private readonly folder: string,
  ) {}

  put(name: string, at_ms: number, value: Uint8Array): Promise<void> {
    return this.backend.put(`${this.folder}${name}-${at_ms}`, value);
  }

  async get(name: string): Promise<Uint8Array | undefined> {
    const key = (await this.backend.keys(`${this.folder}${name}-`)).at(-1);
    return key === undefined ? undefined : this.backend.get(key);
  }

  /** Drops those that are older than this, and counts them. */
  async prune(before_ms: number): Promise<number> {
    const old = (await this.backend.keys(this.folder)).filter(
      (key) => Number(key.slice(key.lastIndexOf('-') + 1)) < before_ms,
    );
    for (const key of old) await this.backend.delete(key);
    return old.length;
  }
}
