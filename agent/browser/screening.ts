import { HolmError } from '../../shared/errors.ts';
import { handsOff, inPrivate } from '../takeover/bar.ts';
import type { Custody } from '../takeover/custody.ts';
import { withoutTrail } from './trail.ts';

const REFUSED = -32_000;
/** Clients pass over an answer with this id. Playwright uses it for the same purpose. */
const OWN_ID = -9999;
const MAX_HELD_BYTES = 16 * 1024 * 1024;

/** What a client needs to know which tabs and frames there are. They say nothing of what a page holds or sends. */
const STRUCTURE =
  /^(Target\.|Inspector\.|Runtime\.executionContext|Page\.(frame|lifecycleEvent|navigatedWithinDocument|loadEventFired|domContentEventFired))/;

const SETTLES_REQUEST = /^Fetch\.(continueRequest|continueResponse|fulfillRequest|failRequest)$/;

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: { sessionId?: string; waitingForDebugger?: boolean; requestId?: string };
}

type Send = (message: Uint8Array) => void | Promise<void>;

/**
 * Stands between one DevTools client and Chromium. During an exclusive takeover each command is answered
 * with a refusal. During a private one the client hears nothing else, and catches up on tabs and frames after.
 */
export class Screening {
  #held: Buffer[] = [];
  #held_bytes = 0;

  constructor(
    private readonly custody: Custody,
    private readonly screen: number,
    private readonly toBrowser: Send,
    private readonly toClient: Send,
  ) {}

  async command(bytes: Buffer): Promise<void> {
    if (!this.custody.excludes) return this.toBrowser(bytes);
    const command = messageIn(bytes);
    // Without it, a tab that the person opens would wait for the client for ever.
    if (command.method === 'Runtime.runIfWaitingForDebugger') return this.toBrowser(bytes);
    if (SETTLES_REQUEST.test(command.method ?? '')) await this.#letPass(command);
    return this.#refuse(command);
  }

  async answer(bytes: Buffer): Promise<void> {
    if (!this.custody.isPrivate) {
      await this.catchUp();
      return bytes.subarray(0, 12).includes(`"id":${OWN_ID}`) ? undefined : this.toClient(bytes);
    }
    const message = messageIn(bytes);
    const { id, method = '', params = {} } = message;
    if (id !== undefined) return id === OWN_ID ? undefined : this.#refuse(message);
    // The client would have let these go on.
    if (params.waitingForDebugger) await this.#tell('Runtime.runIfWaitingForDebugger', {}, params.sessionId);
    if (method === 'Fetch.requestPaused') await this.#letPass(message);
    if (!STRUCTURE.test(method)) return;
    this.#held.push(bytes);
    this.#held_bytes += bytes.length;
    if (this.#held_bytes > MAX_HELD_BYTES)
      throw new HolmError('failed', 'Too much happened during a private takeover. Connect again.');
  }

  /** Sends what was held back, if the time for that has come. */
  async catchUp(): Promise<void> {
    if (this.custody.isPrivate || this.#held.length === 0) return;
    this.#held_bytes = 0;
    await Promise.all(withoutTrail(this.#held.splice(0)).map((bytes) => this.toClient(bytes)));
  }

  #refuse({ id, sessionId }: Message): void | Promise<void> {
    const { message } = (this.custody.isPrivate ? inPrivate : handsOff)(this.screen);
    return this.toClient(Buffer.from(JSON.stringify({ id, sessionId, error: { code: REFUSED, message } })));
  }

  /** A request that the client has intercepted goes on untouched, or the person's page would never load. */
  #letPass({ params, sessionId }: Message): void | Promise<void> {
    return this.#tell('Fetch.continueRequest', { requestId: params?.requestId }, sessionId);
  }

  #tell(method: string, params: object, sessionId?: string): void | Promise<void> {
    return this.toBrowser(Buffer.from(JSON.stringify({ id: OWN_ID, method, params, sessionId })));
  }
}

function messageIn(bytes: Buffer): Message {
  try {
    return Object(JSON.parse(bytes.toString()));
  } catch {
    return {};
  }
}
