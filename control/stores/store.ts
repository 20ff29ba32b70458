import { z } from 'zod';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { log } from '../../shared/log.ts';
import type { SigningKey } from '../auth/signing-key.ts';
import { KnownBox } from '../boxes/record.ts';
import type { Backend } from './backend.ts';
import { type States, sealedStates } from './states.ts';

const FORMAT_VERSION = 1;
const FORMAT_KEY = 'meta/format';
const Format = z.object({ version: z.int(), key: z.string().optional() });

// A box's ending has a key of its own, written once. So no server's stale view can bring a box back.
const LIVING = 'boxes/';
const ENDED = 'ended/';

/** What a server remembers, on any backend. Runtimes stay the authority on what is running. */
export class Store {
  readonly states: States;
  readonly #backend: Backend;

  constructor(backend: Backend, key: SigningKey, states?: States) {
    this.#backend = inOurTerms(backend);
    this.states = states ?? sealedStates(this.#backend, key);
  }

  /** Marks a new store as this key's, and refuses one that is another key's or a later holm's. */
  static async open(backend: Backend, key: SigningKey): Promise<Store> {
    const store = new Store(backend, key);
    await store.#backend.create(FORMAT_KEY, bytesOf({ version: FORMAT_VERSION, key: key.id }));
    const format = await store.#read(FORMAT_KEY, Format);
    const refuse = (fault: string): HolmError =>
      new HolmError('bad_request', `The store ${backend.where} ${fault}`);
    if (!format)
      throw refuse(`has a damaged ${FORMAT_KEY}. Restore it from a backup, or use an empty store.`);
    if (format.version !== FORMAT_VERSION)
      throw refuse(
        `has format ${format.version}, and this holm reads format ${FORMAT_VERSION}. Upgrade holm.`,
      );
    if (format.key !== key.id)
      throw refuse(
        'was made with another secret key. Set HOLM_SERVER_SECRET_KEY to that one, or use an empty store.',
      );
    return store;
  }

  async getBox(id: string): Promise<KnownBox | undefined> {
    // In this order, a box that ends meanwhile is found in one of the two.
    const living = await this.#read(LIVING + id, KnownBox);
    return (await this.#read(ENDED + id, KnownBox)) ?? living;
  }

  /** The first ending that is put is the one that stays. */
  async putBox(box: KnownBox): Promise<void> {
    const { id } = box.record;
    if (!box.gone) return this.#backend.put(LIVING + id, bytesOf(box));
    await this.#backend.create(ENDED + id, bytesOf(box));
    await this.#backend.delete(LIVING + id);
  }

  async deleteBox(id: string): Promise<void> {
    for (const folder of [LIVING, ENDED]) await this.#backend.delete(folder + id);
  }

  async livingBoxes(): Promise<KnownBox[]> {
    const boxes = await Promise.all((await this.#idsIn(LIVING)).map((id) => this.getBox(id)));
    return boxes.flatMap((box) => (box && !box.gone ? [box] : []));
  }

  /** The ids that begin with `prefix`. */
  async idsFrom(prefix: string): Promise<{ living: string[]; ended: string[] }> {
    const living = await this.#idsIn(LIVING, prefix);
    const ended = await this.#idsIn(ENDED, prefix);
    return { living: living.filter((id) => !ended.includes(id)), ended };
  }

  /** Forgets the boxes that ended before this time, and says how many those were. */
  async prune(before_ms: number): Promise<number> {
    let count = 0;
    for (const id of await this.#idsIn(ENDED)) {
      if (((await this.#read(ENDED + id, KnownBox))?.gone?.at_ms ?? 0) >= before_ms) continue;
      await this.deleteBox(id);
      count++;
    }
    return count;
  }

  close(): Promise<void> {
    return this.#backend.close();
  }

  async #idsIn(folder: string, prefix = ''): Promise<string[]> {
    return (await this.#backend.keys(folder + prefix)).map((key) => key.slice(folder.length));
  }

  /** A value that is damaged counts as none. A box's record is then taken from its runtime again. */
  async #read<Schema extends z.ZodType>(key: string, schema: Schema): Promise<z.output<Schema> | undefined> {
    const bytes = await this.#backend.get(key);
    try {
      return bytes && schema.parse(JSON.parse(Buffer.from(bytes).toString()));
    } catch {
      log(`${key} ${this.#backend.where} is damaged`);
      return undefined;
    }
  }
}

function bytesOf(value: object): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** Whatever goes wrong in a backend, from a full disk to a database that is down, may pass. */
function inOurTerms(backend: Backend): Backend {
  const fail = (cause: unknown): never => {
    throw new HolmError(
      'unavailable',
      `The store ${backend.where} cannot be used just now: ${messageOf(cause)}.`,
      { cause },
    );
  };
  return {
    where: backend.where,
    get: (key) => backend.get(key).catch(fail),
    put: (key, value) => backend.put(key, value).catch(fail),
    create: (key, value) => backend.create(key, value).catch(fail),
    delete: (key) => backend.delete(key).catch(fail),
    keys: (prefix) => backend.keys(prefix).catch(fail),
    close: () => backend.close().catch(fail),
  };
}
