import { z } from 'zod';
import { HolmError } from '../../shared/errors.ts';
import type { SigningKey } from '../auth/signing-key.ts';
import { KnownBox } from '../boxes/record.ts';
import type { Backend } from './backend.ts';
import { bytesOf, type Documents, documentsIn } from './documents.ts';
import { Locks } from './locks.ts';
import { type States, sealedStates } from './states.ts';

const FORMAT_VERSION = 1;
const FORMAT_KEY = 'meta/format';
const Format = z.object({ version: z.int(), key: z.string().optional() });

// A box's ending has a key of its own, written once. So no server's stale view can bring a box back.
const LIVING = 'boxes/';
const ENDED = 'ended/';

/** What a server remembers, on any backend. Runtimes stay the authority on what is running. */
export class Store {
  /** The operator's. */
  readonly states: States;
  /** For the parts of a server that keep a folder of their own. */
  readonly documents: Documents;
  readonly locks: Locks;

  constructor(
    backend: Backend,
    private readonly key: SigningKey,
    states?: States,
  ) {
    this.documents = documentsIn(backend);
    this.locks = new Locks(this.documents);
    this.states = states ?? sealedStates(this.documents, key);
  }

  /** Marks a new store as this key's, and refuses one that is another key's or a later holm's. */
  static async open(backend: Backend, key: SigningKey): Promise<Store> {
    const store = new Store(backend, key);
    await store.documents.create(FORMAT_KEY, bytesOf({ version: FORMAT_VERSION, key: key.id }));
    const format = await store.documents.read(FORMAT_KEY, Format);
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

  statesOf(workspace: string | undefined): States {
    return workspace === undefined ? this.states : sealedStates(this.documents, this.key, workspace);
  }

  /** A record that is damaged counts as none, and is then taken from its runtime again. */
  async getBox(id: string): Promise<KnownBox | undefined> {
    // In this order, a box that ends meanwhile is found in one of the two.
    const living = await this.documents.read(LIVING + id, KnownBox);
    return (await this.documents.read(ENDED + id, KnownBox)) ?? living;
  }

  /** The first ending that is put is the one that stays, and only that call gets true. */
  async putBox(box: KnownBox): Promise<boolean> {
    const { id } = box.record;
    if (!box.gone) return this.documents.put(LIVING + id, bytesOf(box)).then(() => false);
    const is_first = await this.documents.create(ENDED + id, bytesOf(box));
    await this.documents.delete(LIVING + id);
    return is_first;
  }

  async deleteBox(id: string): Promise<void> {
    for (const folder of [LIVING, ENDED]) await this.documents.delete(folder + id);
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

  close(): Promise<void> {
    return this.documents.close();
  }

  async #idsIn(folder: string, prefix = ''): Promise<string[]> {
    return (await this.documents.keys(folder + prefix)).map((key) => key.slice(folder.length));
  }
}
