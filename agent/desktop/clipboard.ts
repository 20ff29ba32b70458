import { Bell } from '../../shared/bell.ts';
import type { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { Selection } from '../../shared/ops/screen.ts';
import { endsWithin } from './cap.ts';
import type { Display } from './display.ts';
import { CTRL, type Keysym } from './keys.ts';
import type { Settling } from './settling.ts';

/** With ctrl, these copy: c, x and Insert. */
const COPY_KEYS = [0x63, 0x78, 0xff63];
/** A shortcut that has copied nothing by then had nothing to copy. */
const COPY_WITHIN_MS = 1000;

/** The two selections, in step with input: a copy or a paste that is under way comes first. */
export class Clipboard {
  /** Rings when something is copied to the clipboard. */
  readonly copies = new Bell();
  readonly #display: Display;
  readonly #settling: Settling;
  #copy: { until_ms: number; done: Promise<void> } | undefined;

  constructor(display: Display, settling: Settling) {
    this.#display = display;
    this.#settling = settling;
    display.selections.onChange((selection) => {
      if (selection === 'clipboard') this.copies.ring();
    });
  }

  /** A copy draws nothing, so settling alone would not wait for a slow one. */
  noteChord(keysyms: readonly Keysym[]): void {
    if (!keysyms.includes(CTRL) || !COPY_KEYS.some((key) => keysyms.includes(key))) return;
    this.#copy = { until_ms: performance.now() + COPY_WITHIN_MS, done: this.copies.next() };
  }

  async read(selection: Selection, deadline: Deadline): Promise<string> {
    await this.#catchUp(deadline);
    return this.#display.selections.read(selection, deadline);
  }

  async write(selection: Selection, text: string, deadline: Deadline): Promise<void> {
    const broken = text.search(/\p{Cs}/u);
    if (broken >= 0) {
      throw new HolmError(
        'bad_request',
        `The text has half a character at offset ${broken}. Check how it was cut or decoded.`,
      );
    }
    await this.#catchUp(deadline);
    await deadline.race(this.#display.selections.write(selection, text));
  }

  async empty(): Promise<void> {
    await Promise.all(Selection.options.map((selection) => this.#display.selections.write(selection, '')));
  }

  async #catchUp(deadline: Deadline): Promise<void> {
    await this.#settling.settle(deadline);
    const copy = this.#copy;
    const left_ms = copy ? copy.until_ms - performance.now() : 0;
    if (copy && left_ms > 0) await endsWithin(left_ms, deadline, () => copy.done);
  }
}
