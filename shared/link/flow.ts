import type { WebSocket } from 'ws';
import { Bell } from '../bell.ts';
import type { Channel } from '../call.ts';
import { send } from './protocol.ts';

// A stream may have one window of bytes on its way, and the reader grants more as it consumes them.
// So memory is bounded at every hop, and a click never queues behind more than a window per stream.
const WINDOW_BYTES = 1024 * 1024;
const CHUNK_BYTES = 128 * 1024;
// Each chunk is charged a little extra, so that a flood of tiny ones is bounded too.
const CHUNK_FEE = 256;

/** The sending half of one call's stream. */
export class Outflow {
  readonly #bell = new Bell();
  #credit = WINDOW_BYTES;
  #failure: Error | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly socket: WebSocket,
    private readonly n: number,
  ) {}

  /** Resolves once all of `bytes` is on its way. Writes keep their order, and never mix. */
  write(channel: Channel, bytes: Uint8Array): Promise<void> {
    const written = this.#last.then(() => this.#write(channel, bytes));
    this.#last = written.catch(() => {});
    return written;
  }

  async #write(channel: Channel, bytes: Uint8Array): Promise<void> {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      while (this.#credit <= 0 && !this.#failure) await this.#bell.next();
      if (this.#failure) throw this.#failure;
      const chunk = bytes.subarray(start, start + CHUNK_BYTES);
      this.#credit -= chunk.length + CHUNK_FEE;
      send(this.socket, { kind: 'data', n: this.n, channel, bytes: chunk });
    }
  }

  grant(amount: number): void {
    this.#credit = Math.min(WINDOW_BYTES, this.#credit + (Number(amount) || 0));
    this.#bell.ring();
  }

  fail(error: Error): void {
    this.#failure ??= error;
    this.#bell.ring();
  }
}

/** The receiving half of one call's stream. */
export class Inflow implements AsyncIterable<[Channel, Uint8Array]> {
  readonly #bell = new Bell();
  readonly #queue: [Channel, Uint8Array][] = [];
  #owed = 0;
  #ended = false;
  #failure: Error | undefined;

  constructor(
    private readonly socket: WebSocket,
    private readonly n: number,
  ) {}

  /** Throws when the sender ignores the window. */
  push(channel: Channel, bytes: Uint8Array): void {
    if (this.#owed >= WINDOW_BYTES || bytes.length > CHUNK_BYTES)
      throw new Error('the sender overran its window');
    this.#owed += bytes.length + CHUNK_FEE;
    this.#queue.push([channel === 'stderr' ? 'stderr' : 'stdout', bytes]);
    this.#bell.ring();
  }

  end(): void {
    this.#ended = true;
    this.#bell.ring();
  }

  fail(error: Error): void {
    this.#failure ??= error;
    this.#bell.ring();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<[Channel, Uint8Array]> {
    for (;;) {
      if (this.#failure) throw this.#failure;
      const chunk = this.#queue.shift();
      if (chunk) {
        yield chunk;
        const amount = chunk[1].length + CHUNK_FEE;
        this.#owed -= amount;
        if (!this.#ended) send(this.socket, { kind: 'credit', n: this.n, amount });
      } else if (this.#ended) return;
      else await this.#bell.next();
    }
  }
}
