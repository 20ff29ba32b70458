import { rmSync } from 'node:fs';
import { z } from 'zod';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { luggageFileOf } from '../../shared/ops/copying.ts';
import { Cookie } from '../../shared/ops/login-shapes.ts';
import { Items } from '../browser/logins/state.ts';
import { readState, writeState } from '../state-file.ts';

/** A frozen agent runs no timer, so luggage stays for as long as a copy or a pause lasts. */
const FRESH_FOR_MS = 60_000;

const PackedTab = z.object({
  url: z.string(),
  front: z.boolean(),
  label: z.string().optional(),
  group: z.string().optional(),
  session_storage: Items.optional(),
});
export type PackedTab = z.output<typeof PackedTab>;

const Logins = z.object({
  group: z.string().optional(),
  cookies: z.array(Cookie),
  local_storage: z.record(z.string(), Items),
});
export type Logins = z.output<typeof Logins>;

const Contents = z.object({ tabs: z.array(PackedTab), logins: z.array(Logins) });
export type Contents = z.output<typeof Contents>;

const Saved = Contents.extend({ version: z.literal(1), box: z.string() });

/** What a screen's browser has in memory alone. It travels with the box's files, so no secret crosses the link. */
export class Luggage {
  readonly #path: string;
  #spoiling: NodeJS.Timeout | undefined;

  constructor(
    screen: number,
    private readonly box: string,
  ) {
    this.#path = luggageFileOf(screen);
    if (readState(this.#path, Saved)?.box === box) this.discard();
  }

  /** What the box that this one is a copy of has packed. */
  get inherited(): Contents | undefined {
    const saved = readState(this.#path, Saved);
    return saved?.box === this.box ? undefined : saved;
  }

  keep(contents: Contents): void {
    try {
      writeState(this.#path, { version: 1, box: this.box, ...contents });
    } catch (error) {
      const repair = 'Make room on its disk.';
      throw new HolmError('failed', `The box could not write down its tabs: ${messageOf(error)}. ${repair}`);
    }
    clearTimeout(this.#spoiling);
    this.#spoiling = setTimeout(() => this.discard(), FRESH_FOR_MS).unref();
  }

  discard(): void {
    try {
      rmSync(this.#path, { force: true });
    } catch {
      // The folder is the user's to break, and that must not end the agent.
    }
  }
}
