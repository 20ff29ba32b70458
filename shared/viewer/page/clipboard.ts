import { MAX_PASTE_BYTES } from '../news.ts';
import { part } from './face.ts';
import type { Typing } from './typing.ts';

/** A copy in the box that comes later than this after the person's own input is not theirs. */
const OWN_COPY_WITHIN_MS = 5000;

/** Carries text between the person's clipboard and the box's. */
export class Clipboards {
  /** What was copied in the box, until the browser has let the page hand it on. */
  #waiting: string | undefined;
  #input_ms = Number.NEGATIVE_INFINITY;

  constructor(private readonly typing: Typing) {
    for (const type of ['keydown', 'pointerup'])
      addEventListener(type, () => (this.#input_ms = performance.now()), true);
    typing.field.addEventListener('paste', (event) => {
      event.preventDefault();
      this.#paste(event.clipboardData?.getData('text/plain') ?? '');
    });
    part('paste').addEventListener('click', async () => {
      const text = await navigator.clipboard?.readText().catch(() => undefined);
      const given = text ?? prompt('Paste the text here.');
      if (given) this.#paste(given);
    });
    part('copy').addEventListener('click', () => this.#handOn());
  }

  async copied(text: string): Promise<void> {
    if (performance.now() - this.#input_ms > OWN_COPY_WITHIN_MS) return;
    this.#waiting = text;
    await this.#handOn();
  }

  /** Some browsers allow it only in a click, and for those a Copy button appears. */
  async #handOn(): Promise<void> {
    const text = this.#waiting;
    if (text !== undefined && (await write(text))) this.#waiting = undefined;
    part('copy').hidden = this.#waiting === undefined;
  }

  #paste(text: string): void {
    const bytes = new TextEncoder().encode(text);
    if (bytes.length > MAX_PASTE_BYTES) {
      part('detail').textContent = `Nothing was pasted: the limit is ${MAX_PASTE_BYTES / 2 ** 20} MiB.`;
      return;
    }
    // What is waiting is newer than the person's own clipboard. noVNC sends one byte for each character.
    if (text !== '' && this.#waiting === undefined)
      this.typing.rfb?.clipboardPasteFrom(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
    this.typing.shortcut('v');
  }
}

async function write(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page on plain HTTP has only the old way.
    const give = (event: ClipboardEvent): void => {
      event.preventDefault();
      event.clipboardData?.setData('text/plain', text);
    };
    addEventListener('copy', give);
    const written = document.execCommand('copy');
    removeEventListener('copy', give);
    return written;
  }
}
