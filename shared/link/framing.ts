import { on } from 'node:events';
import type { WebSocket } from 'ws';
import { HolmError } from '../errors.ts';
import { LIMITS } from '../limits.ts';

// A call's stream is cut wherever its window says. To carry another WebSocket's messages whole, it puts
// four bytes of length before each.
const HEAD_BYTES = 4;

export function framed(message: Uint8Array): Buffer {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  head.writeUInt32BE(message.length);
  return Buffer.concat([head, message]);
}

/** Puts messages together again. The sender is not trusted. */
export class Unframer {
  #pieces: Uint8Array[] = [];
  #held = 0;
  /** That of the message under way, once its head has come. */
  #length: number | undefined;

  constructor(private readonly max_bytes = LIMITS.message_bytes) {}

  /** The messages that `piece` completes. */
  *take(piece: Uint8Array): Generator<Buffer> {
    this.#pieces.push(piece);
    this.#held += piece.length;
    while (this.#held >= (this.#length ?? HEAD_BYTES)) {
      if (this.#length !== undefined) {
        const message = this.#shift(this.#length);
        this.#length = undefined;
        yield message;
        continue;
      }
      this.#length = this.#shift(HEAD_BYTES).readUInt32BE();
      if (this.#length > this.max_bytes)
        throw new HolmError('bad_request', `A message is over the limit of ${this.max_bytes} bytes.`);
    }
  }

  #shift(count: number): Buffer {
    const all = Buffer.concat(this.#pieces);
    this.#pieces = [all.subarray(count)];
    this.#held -= count;
    return all.subarray(0, count);
  }
}

/** A socket's messages from now until it closes. While they are not taken, the socket is not read. */
export function messagesOf(socket: WebSocket): AsyncIterable<Buffer> {
  const events = on(socket, 'message', { close: ['close'], highWaterMark: 1 });
  return (async function* () {
    for await (const [message] of events) yield message;
  })();
}

/** Resolves once the system has taken the message, or the socket has closed. */
export function sendMessage(socket: WebSocket, message: Uint8Array, binary = false): Promise<void> {
  return new Promise((resolve) => socket.send(message, { binary }, () => resolve()));
}

/** Closes in good order. The answer to a close is not heard while the socket is paused, so it reads on. */
export function hangUp(socket: WebSocket, code?: number, reason?: string): void {
  socket.removeAllListeners('message').close(code, reason);
  socket.resume();
}
