import type { WebSocket } from 'ws';
import type { Channel } from '../call.ts';
import { type ErrorBody, HolmError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { pack, unpack } from './message.ts';

export const PROTOCOL_VERSION = 1;
export { LINK_PATH } from '../routes.ts';
/** Where a box's token travels. `Authorization` is left to whatever stands in front of the box. */
export const TOKEN_HEADER = 'x-holm-token';
/** In an agent's handshake: a name that its process has, and the next one will not. */
export const AGENT_HEADER = 'x-holm-agent';

export const SOCKET_OPTIONS = { maxPayload: LIMITS.message_bytes, perMessageDeflate: false } as const;

/** `n` numbers a call on its link. `data`, `end` and `credit` carry its streams, in either direction. */
export type Message = { n: number } & (
  | {
      kind: 'call';
      op: string;
      input: unknown;
      box?: string;
      screen?: number;
      key?: string;
      again?: boolean;
      has_body: boolean;
      takes_output: boolean;
    }
  | { kind: 'cancel' }
  | { kind: 'reply'; result: unknown }
  | { kind: 'failure'; error: ErrorBody; status?: number }
  | { kind: 'farewell'; error: ErrorBody }
  | { kind: 'data'; channel: Channel; bytes: Uint8Array }
  | { kind: 'end' }
  | { kind: 'credit'; amount: number }
);

export function send(socket: WebSocket, message: Message): void {
  const packed = pack(message);
  if (packed.length > LIMITS.message_bytes) {
    throw new HolmError(
      'bad_request',
      `A message of ${packed.length} bytes is over the limit of ${LIMITS.message_bytes}. Ask for less at once, or stream it.`,
    );
  }
  socket.send(packed);
}

/** Has the calling end close the link, and fail its calls in flight with `cause`. */
export function dismiss(socket: WebSocket, cause: HolmError): void {
  send(socket, { kind: 'farewell', n: -1, error: cause.toJSON() });
}

/** Hands each message to `handle`. One that is malformed, or that `handle` throws on, ends the link. */
export function receive(socket: WebSocket, handle: (message: Message) => void): void {
  socket.on('message', (data: Buffer) => {
    try {
      const message: Message = Object(unpack(data));
      if (message.kind === 'data' && !(message.bytes instanceof Uint8Array))
        throw new Error('data without bytes');
      handle(message);
    } catch {
      socket.terminate();
    }
  });
  // Every error is followed by `close`, which is where both sides act.
  socket.on('error', () => {});
}
