import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { z } from 'zod';
import { Bell } from '../../shared/bell.ts';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { Takeover, TakeoverKind, type ViewerMode, type Viewers } from '../../shared/ops/takeover.ts';
import { takeoverFileOf } from '../../shared/screen-layout.ts';
import { readState, writeState } from '../state-file.ts';

const Ending = z.enum(['done', 'released']);
export type Ending = z.output<typeof Ending>;

// The xdotool wrapper reads this file too, and looks for `kind`.
const Saved = z.object({ version: z.literal(1), takeover: Takeover.optional(), ending: Ending.optional() });

/** For whatever keeps a record, which it must not do of a private takeover. */
export type Privacy = Pick<Custody, 'isPrivate'>;

/** Who has a screen, and who is looking at it. A takeover outlives the agent. */
export class Custody {
  /** Rings at every change. */
  readonly bell = new Bell();
  /** The takeover has begun to end: the person is cut off, and the agent is not yet let in. */
  closing = false;
  /** When the last person with control left, if one has been here since the newest link was made. */
  left_ms: number | undefined;
  readonly #connected = { view: 0, control: 0 };
  #saved: z.output<typeof Saved>;

  constructor(private readonly screen: number) {
    this.#saved = readState(takeoverFileOf(screen), Saved) ?? { version: 1 };
  }

  get takeover(): Takeover | undefined {
    return this.#saved.takeover;
  }

  /** How the last takeover ended. */
  get ending(): Ending | undefined {
    return this.#saved.ending;
  }

  get excludes(): boolean {
    return this.takeover !== undefined && this.takeover.kind !== 'shared';
  }

  get isPrivate(): boolean {
    return this.takeover?.kind === 'private';
  }

  get viewers(): Viewers {
    const { takeover } = this;
    const { view: watching, control: driving } = this.#connected;
    return { watching, driving, person_driving: driving > 0, taken_over: takeover !== undefined, takeover };
  }

  /** A second takeover can make the first stricter and never looser, so nothing can unveil a person who is typing. */
  begin(asked: Omit<Takeover, 'id'>): Takeover {
    const { id = randomBytes(8).toString('hex'), kind = 'shared', message } = this.takeover ?? {};
    const is_stricter = TakeoverKind.options.indexOf(asked.kind) > TakeoverKind.options.indexOf(kind);
    const takeover = { id, kind: is_stricter ? asked.kind : kind, message: asked.message ?? message };
    try {
      writeState(takeoverFileOf(this.screen), { version: 1, takeover });
    } catch (error) {
      throw new HolmError(
        'failed',
        `The box could not save who has screen ${this.screen}: ${messageOf(error)}.`,
      );
    }
    this.left_ms = undefined;
    this.#saved = { version: 1, takeover };
    this.bell.ring();
    return takeover;
  }

  cutOff(): void {
    this.closing = true;
    this.bell.ring();
  }

  end(ending: Ending): void {
    this.closing = false;
    this.#saved = { version: 1, ending };
    this.bell.ring();
    try {
      writeState(takeoverFileOf(this.screen), this.#saved);
    } catch {
      // A full disk must not keep out the commands that would clear it.
      rmSync(takeoverFileOf(this.screen), { force: true });
    }
  }

  /** Counts a viewer until the result is disposed of. */
  connect(mode: ViewerMode): Disposable {
    const count = (by: number): void => {
      this.#connected[mode] += by;
      if (mode === 'control') this.left_ms = this.#connected.control > 0 ? undefined : performance.now();
      this.bell.ring();
    };
    count(1);
    return { [Symbol.dispose]: () => count(-1) };
  }
}
