import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { untilAborted } from '../../../shared/deadline.ts';
import { HolmError, messageOf } from '../../../shared/errors.ts';
import { log } from '../../../shared/log.ts';
import { FdSocket, type Passenger } from './fd-socket.ts';

const HEADER_BYTES = 8;
const DISPLAY = { id: 1, sync: 0, get_registry: 1, error: 0, delete_id: 1 };
const REGISTRY = { bind: 0, global: 0 };

type Argument = number | string;

export type Listener = (opcode: number, event: Arguments) => void;

/** An event's arguments, to be read in order. */
export class Arguments {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  number(): number {
    this.#at += 4;
    return this.bytes.readUInt32LE(this.#at - 4);
  }

  string(): string {
    const length = this.number();
    const start = this.#at;
    this.#at += padded(length);
    return this.bytes.toString('utf8', start, start + length - 1);
  }
}

/** One connection to a Wayland compositor. Requests that are made in one turn leave in one write. */
export class Wire {
  readonly #socket = new FdSocket();
  readonly #ended = new AbortController();
  readonly #listeners = new Map<number, Listener>();
  readonly #globals = new Map<string, number>();
  readonly #free_ids: number[] = [];
  #last_id = DISPLAY.id;
  #registry = 0;
  #outgoing: Buffer[] = [];
  #incoming: Buffer = Buffer.alloc(0);
  #taking: Promise<unknown> = Promise.resolve();

  static async open(path: string): Promise<Wire> {
    const wire = new Wire();
    try {
      await wire.#socket.connect(path);
    } catch (error) {
      throw new HolmError('screen_unavailable', `The compositor did not answer: ${messageOf(error)}.`);
    }
    wire.#registry = wire.create((opcode, event) => {
      if (opcode !== REGISTRY.global) return;
      const name = event.number();
      wire.#globals.set(event.string(), name);
    });
    wire.send(DISPLAY.id, DISPLAY.get_registry, wire.#registry);
    await wire.flush();
    return wire;
  }

  private constructor() {
    setMaxListeners(0, this.lost);
    this.#socket.stream
      .on('data', (bytes: Buffer) => this.#receive(bytes))
      .on('error', () => this.close())
      .on('close', () => this.close());
    this.listen(DISPLAY.id, (opcode, event) => {
      const id = event.number();
      if (opcode === DISPLAY.error)
        return log(`the compositor reported error ${event.number()}: ${event.string()}`);
      this.#listeners.delete(id);
      this.#free_ids.push(id);
    });
  }

  get lost(): AbortSignal {
    return this.#ended.signal;
  }

  close(): void {
    this.#ended.abort(new HolmError('screen_unavailable', 'The display stopped. Try again once it is back.'));
    this.#socket.stream.destroy();
  }

  /** An id for the next request that makes an object. The compositor accepts new ids only in order. */
  create(listener?: Listener): number {
    const id = this.#free_ids.pop() ?? ++this.#last_id;
    if (listener) this.listen(id, listener);
    return id;
  }

  listen(id: number, listener: Listener): void {
    this.#listeners.set(id, listener);
  }

  bind(global: string, version: number, listener?: Listener): number {
    const name = this.#globals.get(global);
    if (name === undefined) throw new HolmError('screen_unavailable', `The compositor has no ${global}.`);
    const id = this.create(listener);
    this.send(this.#registry, REGISTRY.bind, name, global, version, id);
    return id;
  }

  send(id: number, opcode: number, ...args: Argument[]): void {
    if (this.#outgoing.push(encode(id, opcode, args)) === 1) queueMicrotask(() => this.#write());
  }

  /** For a request that has a descriptor, which takes no room among its arguments. */
  sendWith(passenger: Passenger, id: number, opcode: number, ...args: Argument[]): void {
    this.#write();
    this.#socket.write(encode(id, opcode, args), passenger);
  }

  /** The descriptor of the event in hand. Every event that has one must take it. */
  takeDescriptor(): Promise<Socket> {
    const taken = this.#taking.then(async () => {
      for (;;) {
        const arrival = this.#socket.arrivals.shift();
        if (arrival) return arrival;
        await this.flush();
      }
    });
    this.#taking = taken.catch(() => {});
    return taken;
  }

  /** A round trip. It resolves with what `look` sees at that point among the events. */
  flush(): Promise<void>;
  flush<T>(look: () => T): Promise<T>;
  flush(look?: () => unknown): Promise<unknown> {
    const done = new Promise((resolve) => {
      const callback = this.create(() => resolve(look?.()));
      this.send(DISPLAY.id, DISPLAY.sync, callback);
    });
    return untilAborted(done, this.lost);
  }

  #write(): void {
    if (this.#outgoing.length > 0) this.#socket.write(Buffer.concat(this.#outgoing));
    this.#outgoing = [];
  }

  #receive(bytes: Buffer): void {
    let rest = Buffer.concat([this.#incoming, bytes]);
    while (rest.length >= HEADER_BYTES && rest.length >= rest.readUInt16LE(6)) {
      const size = rest.readUInt16LE(6);
      const event = new Arguments(rest.subarray(HEADER_BYTES, size));
      this.#listeners.get(rest.readUInt32LE(0))?.(rest.readUInt16LE(4), event);
      rest = rest.subarray(size);
    }
    this.#incoming = rest;
  }
}

/** The time of an input event, on the compositor's own clock. */
export function eventTime(): number {
  return Number((process.hrtime.bigint() / 1_000_000n) % 2n ** 32n);
}

function padded(length: number): number {
  return (length + 3) & ~3;
}

function encode(id: number, opcode: number, args: Argument[]): Buffer {
  const sizeOf = (arg: Argument): number =>
    4 + (typeof arg === 'string' ? padded(Buffer.byteLength(arg) + 1) : 0);
  const message = Buffer.alloc(args.reduce<number>((sum, arg) => sum + sizeOf(arg), HEADER_BYTES));
  message.writeUInt32LE(id, 0);
  message.writeUInt16LE(opcode, 4);
  message.writeUInt16LE(message.length, 6);
  let at = HEADER_BYTES;
  for (const arg of args) {
    message.writeUInt32LE(typeof arg === 'string' ? message.write(arg, at + 4) + 1 : arg >>> 0, at);
    at += sizeOf(arg);
  }
  return message;
}
