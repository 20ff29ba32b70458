import { HolmError } from '../errors.ts';
import type { TraceEntry } from '../ops/trace-shapes.ts';
import { packTimeline, spellLeftOut } from '../timeline/file.ts';
import { api, boxPath } from './api.ts';
import { el } from './dom.ts';
import { tell } from './prompts.ts';

/** The timeline's file, without a trace. The build puts it here. */
declare const TIMELINE_PAGE: string;

const MAX_KEPT = 100;
const SAVED_WITHIN_MS = 60_000;

/** Addresses for frames, which an image cannot ask for itself since they need the bearer. The last few are kept. */
export class Frames {
  readonly #kept = new Map<string, Promise<string>>();

  constructor(signal: AbortSignal) {
    signal.addEventListener('abort', () => this.#keepOnly(0));
  }

  addressOf(box: string, hash: string): Promise<string> {
    const address = this.#kept.get(hash) ?? this.#load(box, hash);
    this.#kept.delete(hash);
    this.#kept.set(hash, address);
    this.#keepOnly(MAX_KEPT);
    return address;
  }

  async #load(box: string, hash: string): Promise<string> {
    try {
      return URL.createObjectURL(await readFrame(box, hash));
    } catch (error) {
      this.#kept.delete(hash);
      throw HolmError.from(error).code === 'not_found' ? new Error('This frame is no longer kept.') : error;
    }
  }

  #keepOnly(count: number): void {
    for (const [hash, address] of this.#kept) {
      if (this.#kept.size <= count) return;
      this.#kept.delete(hash);
      address.then(URL.revokeObjectURL, () => {});
    }
  }
}

/** Saves the file that `holm trace --html` writes. */
export async function download(box: string, entries: TraceEntry[]): Promise<void> {
  const { html, left_out } = await packTimeline(TIMELINE_PAGE, {
    box,
    entries,
    readFrame: async (owner, hash) => new Uint8Array(await (await readFrame(owner, hash)).arrayBuffer()),
  });
  const href = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
  el('a', { href, download: `${box}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVED_WITHIN_MS);
  const lacks = spellLeftOut(left_out);
  if (lacks) tell(lacks);
}

function readFrame(box: string, hash: string): Promise<Blob> {
  return api.blob(`${boxPath(box)}/trace/frames/${encodeURIComponent(hash)}`);
}
