import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocket } from 'ws';
import type { RawCall } from '../call.ts';
import { untilAborted } from '../deadline.ts';
import { abortReason, HolmError, messageOf } from '../errors.ts';
import { Inflow, Outflow } from './flow.ts';
import { AGENT_HEADER, receive, SOCKET_OPTIONS, send } from './protocol.ts';

/** Every other status follows from its code. The far end may be a box, which cannot be left to pick any. */
const OWN_STATUSES = [401, 402, 403, 501];

const HANDSHAKE_WITHIN_MS = 10_000;
const MAX_REFUSAL_CHARS = 16_384;

/** A byte stream that can be told not to keep the process alive. A `net.Socket` is one. */
export interface Connection extends Duplex {
  ref(): unknown;
  unref(): unknown;
}

export interface Dial {
  url: string;
  headers: Record<string, string>;
  /** Speak over this stream instead of connecting to the URL's host. */
  connection?: Connection;
  /** The failure of calls that are in flight when the link drops. */
  dropped: string;
  signal?: AbortSignal;
}

interface Pending {
  body: Outflow;
  output: Inflow;
  finish(outcome: { result: unknown } | { error: unknown }): void;
}

/** The connection was lost, as opposed to closed by either end. */
export class LinkCut extends HolmError {}

/** The calling end of a link. Any number of calls share it. While idle it lets the process exit. */
export class Link {
  readonly closed: Promise<void>;
  /** When anything last arrived, by `performance.now()`. */
  heard_ms = performance.now();
  #announceClose = (): void => {};
  readonly #pending = new Map<number, Pending>();
  #next = 0;
  #failure: HolmError | undefined;

  private constructor(
    private readonly socket: WebSocket,
    private readonly connection: Connection,
    private readonly dropped: string,
    /** The process at the other end, if it gave its name. */
    readonly agent: string | undefined,
  ) {
    this.closed = new Promise((resolve) => {
      this.#announceClose = resolve;
    });
    receive(socket, (message) => {
      const call = this.#pending.get(message.n);
      if (message.kind === 'reply') call?.finish({ result: message.result });
      else if (message.kind === 'failure')
        call?.finish({
          error: HolmError.fromBody(
            message.error,
            OWN_STATUSES.find((status) => status === message.status),
          ),
        });
      else if (message.kind === 'farewell') this.close(HolmError.fromBody(message.error));
      else if (message.kind === 'data') call?.output.push(message.channel, message.bytes);
      else if (message.kind === 'credit') call?.body.grant(message.amount);
    });
    socket.once('close', () => this.cut());
    // Not messages, since a large one takes its time.
    connection.on('data', () => {
      this.heard_ms = performance.now();
    });
    connection.unref();
  }

  /** Rejects with the other side's own error if it refuses, and with `transport` if it cannot be reached. */
  static async open({ url, headers, connection, dropped, signal }: Dial): Promise<Link> {
    const socket = new WebSocket(url, {
      ...SOCKET_OPTIONS,
      headers,
      ...(connection ? { createConnection: () => connection } : { handshakeTimeout: HANDSHAKE_WITHIN_MS }),
    });
    const opened = new Promise<Link>((resolve, reject) => {
      socket.once('upgrade', (response) => {
        const agent = response.headers[AGENT_HEADER]?.toString();
        socket.once('open', () => resolve(new Link(socket, connection ?? response.socket, dropped, agent)));
      });
      socket.once('unexpected-response', (_request, response) => refusalIn(response).then(reject, reject));
      socket.on('error', (cause) => reject(new HolmError('transport', messageOf(cause), { cause })));
    });
    try {
      return await untilAborted(opened, signal);
    } catch (error) {
      socket.terminate();
      connection?.destroy();
      throw error;
    }
  }

  get isOpen(): boolean {
    return !this.#failure;
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  get isSending(): boolean {
    return this.socket.bufferedAmount > 0;
  }

  /** Resolves with the unchecked result, once the call's output has been consumed. */
  async call(call: RawCall): Promise<unknown> {
    if (this.#failure) throw this.#failure;
    const { op, input, box, screen, key, again, signal } = call;
    if (signal?.aborted) throw abortReason(signal);
    const n = this.#next++;
    const streams = { has_body: call.body !== undefined, takes_output: call.output !== undefined };
    send(this.socket, { kind: 'call', n, op, input, box, screen, key, again, ...streams });

    const body = new Outflow(this.socket, n);
    const output = new Inflow(this.socket, n);
    let answered = false;
    const finished = new Promise<unknown>((resolve, reject) => {
      const delivered = call.output ? deliver(output, call.output) : Promise.resolve();
      const finish: Pending['finish'] = (outcome) => {
        answered = true;
        output.end();
        delivered.then(() => ('result' in outcome ? resolve(outcome.result) : reject(outcome.error)), reject);
      };
      this.#pending.set(n, { body, output, finish });
      delivered.catch(reject);
      if (call.body) this.#upload(n, call.body, body).catch((error) => answered || reject(error));
    });
    this.connection.ref();
    try {
      return await untilAborted(finished, signal);
    } finally {
      this.#pending.delete(n);
      if (!answered) send(this.socket, { kind: 'cancel', n });
      answered = true;
      if (call.body || call.output) {
        const over = new HolmError('failed', 'The call has ended.');
        body.fail(over);
        output.fail(over);
      }
      if (!this.isBusy) this.connection.unref();
    }
  }

  /** Resolves when the other side has answered a ping, or the link has closed. */
  ping(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#failure) return resolve();
      const done = (): void => {
        this.socket.off('pong', done).off('close', done);
        resolve();
      };
      this.socket.on('pong', done).on('close', done).ping();
    });
  }

  /** Gives the connection up for lost. */
  cut(): void {
    this.close(new LinkCut('transport', this.dropped));
  }

  /** Ends the link. Calls in flight fail with `cause`. */
  close(cause = new HolmError('transport', 'The connection was closed.')): void {
    this.#failure ??= cause;
    this.#announceClose();
    for (const call of this.#pending.values()) call.finish({ error: this.#failure });
    this.socket.terminate();
  }

  async #upload(n: number, source: AsyncIterable<Uint8Array>, body: Outflow): Promise<void> {
    for await (const bytes of source) await body.write('stdout', bytes);
    send(this.socket, { kind: 'end', n });
  }
}

async function deliver(output: Inflow, sink: NonNullable<RawCall['output']>): Promise<void> {
  for await (const [channel, bytes] of output) await sink(channel, bytes);
}

async function refusalIn(response: IncomingMessage): Promise<HolmError> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) {
    text += piece;
    if (text.length > MAX_REFUSAL_CHARS) break;
  }
  return HolmError.fromReply(response.statusCode ?? 0, text);
}
