import { join } from 'node:path';
import { z } from 'zod';
import { BOX_PATHS } from '../../shared/boot.ts';
import { log } from '../../shared/log.ts';
import { readState, writeState } from '../state-file.ts';

const Saved = z.object({
  version: z.literal(1),
  /** No reference below this may be given out again. */
  next_ref: z.int(),
  /** Pairs of a label and a tab's id. */
  labels: z.array(z.tuple([z.string(), z.string()])),
});
type Saved = z.output<typeof Saved>;

/** What must hold across a restart of the agent, the browser or the box. */
export class Memory {
  readonly #path: string;
  #saved: Saved;

  constructor(screen: number) {
    this.#path = join(BOX_PATHS.state, `browser-${screen}.json`);
    this.#saved = readState(this.#path, Saved) ?? { version: 1, next_ref: 1, labels: [] };
  }

  get saved(): Readonly<Saved> {
    return this.#saved;
  }

  keep(change: Partial<Saved>): void {
    this.#saved = { ...this.#saved, ...change };
    try {
      writeState(this.#path, this.#saved);
    } catch (error) {
      log('the next agent will not know the tabs', error);
    }
  }
}
