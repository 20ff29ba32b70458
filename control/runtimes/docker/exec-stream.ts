import { Duplex } from 'node:stream';
import type { Connection } from '../../../shared/link/link.ts';

const HEADER_BYTES = 8;
const STDOUT = 1;

/** Splits the engine's framing, in which 8 bytes give a channel and a length. Chunks may break anywhere. */
export function frameReader(take: (channel: number, bytes: Buffer) => void): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let filled = 0;
  let owed = 0;
  return (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      if (owed > 0) {
        const bytes = chunk.subarray(at, at + owed);
        at += bytes.length;
        owed -= bytes.length;
        take(header.readUInt8(0), bytes);
      } else {
        const copied = chunk.copy(header, filled, at);
        at += copied;
        filled = (filled + copied) % HEADER_BYTES;
        if (filled === 0) owed = header.readUInt32BE(4);
      }
    }
  };
}

/** The standard input and output of a command in a container, as one byte stream. */
export class ExecStream extends Duplex implements Connection {
  /** `hijacked` is a socket, except through SSH, where it has no `ref`. */
  constructor(private readonly hijacked: Duplex & Partial<Pick<Connection, 'ref' | 'unref'>>) {
    super({ allowHalfOpen: false });
    const read = frameReader((channel, bytes) => {
      if (channel === STDOUT && !this.push(bytes)) hijacked.pause();
    });
    hijacked.on('data', read);
    hijacked.on('error', (error) => this.destroy(error));
    hijacked.once('end', () => this.push(null));
    hijacked.once('close', () => hijacked.readableEnded || this.destroy());
  }

  ref(): void {
    this.hijacked.ref?.();
  }

  unref(): void {
    this.hijacked.unref?.();
  }

  override _read(): void {
    this.hijacked.resume();
  }

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error | null) => void): void {
    this.hijacked.write(Buffer.concat(writes.map(({ chunk }) => chunk)), done);
  }

  override _final(done: () => void): void {
    this.hijacked.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.hijacked.destroy();
    done(error);
  }
}
