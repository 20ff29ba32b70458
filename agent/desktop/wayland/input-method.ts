import { Bell } from '../../../shared/bell.ts';
import type { Deadline } from '../../../shared/deadline.ts';
import { endsWithin } from '../cap.ts';
import type { Wire } from './wire.ts';

const MANAGER = { get_input_method: 0 };
const METHOD = { commit_string: 0, commit: 3 };
const EVENT = { activate: 0, deactivate: 1, done: 5 };
/** How long a field that has just got the focus has to say so. */
const FIELD_WITHIN_MS = 2000;

/** Puts text into the focused field as an input method does, without keys. */
export class InputMethod {
  readonly #method: number;
  readonly #news = new Bell();
  #active = false;
  /** How often the field's state has changed. */
  #serial = 0;

  constructor(
    private readonly wire: Wire,
    seat: number,
  ) {
    const manager = wire.bind('zwp_input_method_manager_v2', 1);
    let active = false;
    this.#method = wire.create((opcode) => {
      if (opcode === EVENT.activate || opcode === EVENT.deactivate) active = opcode === EVENT.activate;
      if (opcode !== EVENT.done) return;
      this.#active = active;
      this.#serial++;
      this.#news.ring();
    });
    wire.send(manager, MANAGER.get_input_method, seat, this.#method);
  }

  /** Whether a field has the focus, or gets it soon. */
  hasField(deadline: Deadline): Promise<boolean> {
    return endsWithin(FIELD_WITHIN_MS, deadline, async () => {
      await this.wire.flush();
      while (!this.#active) await this.#news.next();
    });
  }

  /** Returns whether a field was given the text, which must fit one request of 4,000 bytes. */
  async commit(text: string, deadline: Deadline): Promise<boolean> {
    while (await this.hasField(deadline)) {
      const serial = this.#serial;
      if (!this.#active) continue;
      this.wire.send(this.#method, METHOD.commit_string, text);
      this.wire.send(this.#method, METHOD.commit, serial);
      // The compositor silently drops a commit that crossed with news of the field. It handles the round trip
      // in the same go, so the serial that stands at its answer is the one that the commit met.
      if (await deadline.race(this.wire.flush(() => this.#serial === serial))) return true;
    }
    return false;
  }
}
