import { once } from 'node:events';
import { Socket, type SocketConstructorOpts } from 'node:net';

// Wayland passes descriptors, and Node's public API cannot. Its handles can, for the sake of child processes.
// This file is all that touches them.

/** libuv's hold on a descriptor. */
export interface Handle {
  open(fd: number): number;
  close(): void;
  setBlocking(blocking: boolean): number;
  writeBuffer(request: object, bytes: Buffer, passenger?: Handle): number;
}

/** A descriptor to send. `sent` is called once it may be closed. */
export interface Passenger {
  handle: Handle;
  sent(): void;
}

interface Internals {
  binding(name: 'pipe_wrap'): {
    Pipe: new (type: number) => Handle;
    constants: { SOCKET: number; IPC: number };
  };
  binding(name: 'stream_wrap'): { WriteWrap: new () => object };
}

const internals = process as unknown as Internals;

function socketOn(handle: Handle, options: SocketConstructorOpts): Socket {
  return new Socket({ handle, manualStart: true, ...options } as SocketConstructorOpts);
}

/** The handle owns the descriptor from here on. */
export function handleOfFile(fd: number): Handle {
  const { Pipe, constants } = internals.binding('pipe_wrap');
  const handle = new Pipe(constants.SOCKET);
  handle.open(fd);
  return handle;
}

/** For a program that writes to it as to a pipe, and expects a write to wait. */
export function handleOfSocket(socket: Socket): Handle {
  const handle = (socket as unknown as { _handle: Handle })._handle;
  handle.setBlocking(true);
  return handle;
}

/** A unix socket that carries descriptors. Only pipes and sockets may arrive: Node aborts on any other kind. */
export class FdSocket {
  /** For reading and closing. */
  readonly stream: Socket;
  /** What has arrived and has not been taken, to be written to. Each read of the stream brings one at most. */
  readonly arrivals: Socket[] = [];
  readonly #handle: Handle;

  constructor() {
    const { Pipe, constants } = internals.binding('pipe_wrap');
    this.#handle = new Pipe(constants.IPC);
    this.stream = socketOn(this.#handle, {});
    Object.defineProperty(this.#handle, 'pendingHandle', {
      set: (handle: Handle) => {
        handle.setBlocking(false);
        this.arrivals.push(socketOn(handle, { readable: false }));
      },
    });
  }

  async connect(path: string): Promise<void> {
    await once(this.stream.connect(path), 'connect');
  }

  /** A failure shows as the end of the stream. */
  write(bytes: Buffer, passenger?: Passenger): void {
    const { WriteWrap } = internals.binding('stream_wrap');
    const oncomplete = (status: number): void => {
      passenger?.sent();
      if (status !== 0) this.stream.destroy();
    };
    const request = Object.assign(new WriteWrap(), { handle: this.#handle, bytes, oncomplete });
    const status = this.stream.destroyed ? -1 : this.#handle.writeBuffer(request, bytes, passenger?.handle);
    if (status !== 0) oncomplete(status);
  }
}
