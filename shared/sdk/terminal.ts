import { PassThrough } from 'node:stream';
import type { Call, Transport } from '../call.ts';
import { parse } from '../parse.ts';
import { TerminalSize, terminalMessage } from '../terminal.ts';

const MAX_KEYS_BYTES = 64 * 1024;

/** A program on a terminal in a box. */
export class Terminal implements AsyncDisposable {
  /** The program's exit code, once all of its output has been handed over. It rejects if the terminal is lost or closed. */
  readonly exited: Promise<number>;
  readonly #input = new PassThrough();
  readonly #closing = new AbortController();

  constructor(transport: Transport, call: Omit<Call<'shell'>, 'op' | 'body'>) {
    const signal = AbortSignal.any([this.#closing.signal, ...(call.signal ? [call.signal] : [])]);
    this.exited = transport
      .invoke({ ...call, op: 'shell', body: this.#input, signal })
      .then(({ code }) => code)
      .finally(() => this.#input.destroy());
    // A caller that only closes it need not look.
    this.exited.catch(() => {});
  }

  /** Sends keys: "\r" is Enter, and "\x03" is Ctrl-C. It resolves once there is room for more. */
  async write(keys: string | Uint8Array): Promise<void> {
    const bytes = Buffer.from(keys);
    const sending: Promise<unknown>[] = [];
    for (let at = 0; at < bytes.length; at += MAX_KEYS_BYTES) {
      const message = terminalMessage(bytes.subarray(at, at + MAX_KEYS_BYTES));
      sending.push(new Promise((resolve) => this.#input.write(message, resolve)));
    }
    await Promise.race([Promise.all(sending), this.exited.catch(() => {})]);
  }

  resize(size: TerminalSize): void {
    this.#input.write(terminalMessage(parse(TerminalSize, size, 'size')));
  }

  /** Hangs up, as closing a terminal's window does. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.exited.catch(() => {});
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
