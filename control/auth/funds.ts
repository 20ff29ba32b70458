import { HolmError } from '../../shared/errors.ts';
import { log } from '../../shared/log.ts';
import { Recent } from '../../shared/recent.ts';
import type { ConsoleLink } from './console-link.ts';
import { type Clock, isDue } from './copy.ts';

const YES_GOOD_FOR_MS = 10_000;
const MAX_REASON_CHARS = 500;

/** Asks the console whether a workspace can pay for a box. */
export class Funds {
  /** When each workspace got its last yes, unless a no has followed. */
  readonly #allowed_ms = new Recent<number>();

  constructor(
    private readonly link: ConsoleLink,
    private readonly now: Clock,
  ) {}

  async require(workspace: string): Promise<void> {
    const asked_ms = this.now();
    if (!isDue(this.#allowed_ms.get(workspace) ?? -Infinity, YES_GOOD_FOR_MS, this.now)) return;
    const verdict = await this.link.funds(workspace).catch((error) => log('could not check funds', error));
    if (!verdict) {
      if (this.#allowed_ms.get(workspace) !== undefined) return;
      throw new HolmError(
        'unavailable',
        "The console did not say whether this workspace has funds. Try again; the server's log has the cause.",
      );
    }
    if (verdict.allowed) return void this.#allowed_ms.set(workspace, asked_ms);
    this.#allowed_ms.delete(workspace);
    const reason = verdict.reason?.slice(0, MAX_REASON_CHARS).replace(/[.\s]+$/, '') || 'it has no funds';
    throw new HolmError(
      'denied',
      `The console does not let this workspace start a box: ${reason}. Settle that in the console, and try again.`,
      { status: 402 },
    );
  }
}
