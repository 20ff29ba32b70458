import { z } from 'zod';
import { digestOf } from '../boxes/spec.ts';
import { bytesOf, type Documents } from '../stores/documents.ts';
import type { ConsoleLink } from './console-link.ts';
import { type Clock, Copy } from './copy.ts';
import { unknownCaller } from './gate.ts';

const POLLED_GOOD_FOR_MS = 30_000;
const PUSHED_GOOD_FOR_MS = 4000;

// A pushed id is a store key that also says when it ends. So one listing reads them all, and no push can
// shorten another or be lost to a server that clears an old one away.
const FOLDER = 'revoked/';
const FOR_EVER = Number.MAX_SAFE_INTEGER;

export const Push = z.strictObject({
  keys: z.array(z.string()).nullish(),
  workspaces: z.array(z.string()).nullish(),
  until_ms: z.int().min(0).nullish(),
});
export type Push = z.output<typeof Push>;

/** When each mark ends. */
type Bars = Map<string, number>;

/** The API keys and the workspaces that the console has barred, by its list or by a push. */
export class Revocations {
  readonly #polled: Copy<Set<string>>;
  #pushed: Copy<Bars>;

  constructor(
    link: ConsoleLink,
    private readonly documents: Documents,
    private readonly now: Clock,
  ) {
    const poll = async (): Promise<Set<string>> => new Set(marksOf(await link.revoked()));
    this.#polled = new Copy("the console's list of revoked keys", poll, POLLED_GOOD_FOR_MS, now);
    this.#pushed = this.#copyOfPushed();
  }

  async poll(): Promise<void> {
    await this.#polled.get();
  }

  /** Throws a 401 for a key that is barred. */
  async check(key_id: string, workspace: string): Promise<void> {
    const [polled, pushed] = await Promise.all([this.#polled.get(), this.#pushed.get()]);
    const isBarred = (mark: string): boolean => polled.has(mark) || (pushed.get(mark) ?? 0) > this.now();
    if (isBarred(markOf('key', key_id)))
      throw unknownCaller('The API key has been revoked. Get a new one from the console.');
    if (isBarred(markOf('workspace', workspace)))
      throw unknownCaller("The API key's workspace has been closed. Use a key of another workspace.");
  }

  /** It holds here once this resolves. */
  async push(push: Push): Promise<void> {
    const { documents } = this;
    try {
      for (const mark of marksOf(push))
        await documents.put(`${FOLDER}${mark}-${push.until_ms ?? FOR_EVER}`, bytesOf({ at_ms: this.now() }));
    } finally {
      // A listing that is under way may have missed these.
      this.#pushed = this.#copyOfPushed();
    }
    for (const key of await documents.keys(FOLDER))
      if (barIn(key).until_ms <= this.now()) await documents.delete(key);
  }

  #copyOfPushed(): Copy<Bars> {
    const read = async (): Promise<Bars> => {
      const bars = (await this.documents.keys(FOLDER)).map(barIn).sort((a, b) => a.until_ms - b.until_ms);
      return new Map(bars.map(({ mark, until_ms }) => [mark, until_ms]));
    };
    return new Copy('the revoked keys in its store', read, PUSHED_GOOD_FOR_MS, this.now);
  }
}

function markOf(kind: 'key' | 'workspace', id: string): string {
  return digestOf([kind, id]);
}

function marksOf({ keys, workspaces }: Push): string[] {
  return [
    ...(keys ?? []).map((id) => markOf('key', id)),
    ...(workspaces ?? []).map((id) => markOf('workspace', id)),
  ];
}

function barIn(key: string): { mark: string; until_ms: number } {
  const [mark = '', until_ms] = key.slice(FOLDER.length).split('-');
  return { mark, until_ms: Number(until_ms) };
}
