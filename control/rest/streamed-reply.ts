import type { FastifyReply } from 'fastify';

/** A reply written piece by piece. It begins with its first piece, so an early failure keeps its status. */
export class StreamedReply {
  begun = false;

  constructor(
    private readonly reply: FastifyReply,
    private readonly type: string,
  ) {}

  /** Resolves when the piece has left, which is what holds a fast producer back. */
  write(piece: Uint8Array | string): Promise<void> {
    this.#begin();
    // A client that has gone away cancels the call, so a failed write needs no second report.
    return new Promise((resolve) => this.reply.raw.write(piece, () => resolve()));
  }

  end(last = ''): void {
    this.#begin();
    this.reply.raw.end(last);
  }

  #begin(): void {
    if (this.begun) return;
    this.begun = true;
    this.reply.hijack();
    this.reply.raw.writeHead(200, {
      'content-type': this.type,
      'x-content-type-options': 'nosniff',
      'x-accel-buffering': 'no',
    });
  }
}
