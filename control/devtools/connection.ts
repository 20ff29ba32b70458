import type { WebSocket } from 'ws';
import { pending } from '../../shared/bell.ts';
import { untilAborted } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { framed, hangUp, messagesOf, sendText, Unframer } from '../../shared/link/framing.ts';
import type { Links } from '../boxes/links.ts';
import { checkTime, expired, type Pass } from './address.ts';

const CLOSE_CODES = { normal: 1000, going_away: 1001 };
const MAX_REASON_BYTES = 123;

interface Client {
  socket: WebSocket;
  commands: AsyncIterable<Buffer>;
}

/**
 * One client's WebSocket, carried to Chromium by one call on the box's link. The box's end opens first,
 * so that a client that cannot be served gets the reason as an HTTP error.
 */
export class Connection {
  readonly #client = pending<Client>();
  readonly #opened = pending<void>();
  readonly #ending = new AbortController();
  readonly #answers = new Unframer();
  readonly #over: Promise<unknown>;
  #attached = false;

  /** Without a `target`, it connects to the browser itself. */
  constructor(
    links: Links,
    private readonly pass: Pass,
    target: string | undefined,
  ) {
    const { box, screen, expires_at_ms } = pass;
    const expiry =
      expires_at_ms && setTimeout(() => this.#ending.abort(expired()), expires_at_ms - Date.now());
    this.#over = links
      .call(box, {
        op: 'devtools_connect',
        input: { target },
        screen,
        signal: this.#ending.signal,
        body: this.#commands(),
        output: (_channel, piece) => this.#answer(piece),
      })
      .finally(() => clearTimeout(expiry));
  }

  /** Resolves once Chromium has accepted. */
  async opened(): Promise<void> {
    await Promise.race([this.#opened.promise, this.#over]);
  }

  attach(socket: WebSocket): void {
    this.#attached = true;
    this.#client.resolve({ socket, commands: messagesOf(socket) });
    this.#over.then(
      () => hangUp(socket, CLOSE_CODES.normal),
      (error) => hangUp(socket, CLOSE_CODES.going_away, reasonOf(error)),
    );
  }

  /** For a client that has left. One that was attached ends the call itself, after its last command. */
  abandon(): void {
    if (!this.#attached) this.#ending.abort();
  }

  async *#commands(): AsyncGenerator<Uint8Array> {
    for await (const command of (await this.#client.promise).commands) {
      // The timer stands still while this machine sleeps.
      checkTime(this.pass);
      yield framed(command);
    }
  }

  async #answer(piece: Uint8Array): Promise<void> {
    for (const answer of this.#answers.take(piece)) {
      this.#opened.resolve();
      if (answer.length === 0) continue;
      const { socket } = await untilAborted(this.#client.promise, this.#ending.signal);
      await sendText(socket, answer);
    }
  }
}

function reasonOf(error: unknown): string {
  const { message } = HolmError.from(error).toJSON();
  return message.slice(0, new TextEncoder().encodeInto(message, new Uint8Array(MAX_REASON_BYTES)).read);
}
