import type { Sink, Transport } from '../call.ts';
import type { Box } from '../ops/boxes.ts';
import type { Output } from '../ops/table.ts';
import type { TraceEntry } from '../ops/trace-shapes.ts';
import { Files } from './files.ts';
import { type CallOptions, type Options, Screen } from './screen.ts';
import { Terminal } from './terminal.ts';
import { timelineFile, wholeTrace } from './trace.ts';

export interface ExecOptions extends Options<'exec', 'argv' | 'stdin'> {
  /** Where the windows that it opens appear. */
  screen?: number;
  stdin?: string | AsyncIterable<Uint8Array>;
  /** Takes the output as it comes; the result's `stdout` and `stderr` are then empty. */
  output?: Sink;
}

export interface ShellOptions extends Options<'shell'>, Pick<ExecOptions, 'screen'> {
  /** Takes what the terminal shows, escape sequences included. While its promise is pending, the program waits. */
  output(bytes: Uint8Array): void | Promise<void>;
}

/** A box, over whichever transport. Its screen methods drive screen 0. */
export class OpenBox extends Screen {
  readonly files: Files;
  readonly width: number;
  readonly height: number;

  constructor(transport: Transport, box: Box) {
    super(transport, box.id, 0);
    this.files = new Files(transport, box.id);
    this.width = box.width;
    this.height = box.height;
  }

  /** Screens count from 0. */
  screen(index: number): Screen {
    return new Screen(this.transport, this.id, index);
  }

  /** Runs a program, with no shell. A non-zero `code` does not reject. */
  exec(
    argv: string[],
    { signal, stdin, output, screen, ...rest }: ExecOptions = {},
  ): Promise<Output<'exec'>> {
    const [text, body] = typeof stdin === 'string' ? [stdin] : [undefined, stdin];
    const input = { argv, stdin: text, ...rest };
    return this.transport.invoke({ op: 'exec', box: this.id, screen, input, body, output, signal });
  }

  /** Starts bash, or `argv`, on a terminal. */
  shell({ signal, screen, output, ...input }: ShellOptions): Terminal {
    return new Terminal(this.transport, {
      input,
      box: this.id,
      screen,
      signal,
      output: (_, bytes) => output(bytes),
    });
  }

  info(options: CallOptions = {}): Promise<Box> {
    return this.call('get_box', options);
  }

  pause(options: CallOptions = {}): Promise<Box> {
    return this.call('pause', options);
  }

  stop(options: CallOptions = {}): Promise<Box> {
    return this.call('stop', options);
  }

  resume(options: CallOptions = {}): Promise<Output<'resume'>> {
    return this.call('resume', options);
  }

  /** Moves the deadline later. */
  extend(options: Options<'extend'>): Promise<Box> {
    return this.call('extend', options);
  }

  /** All that was done to the box, oldest first. */
  trace({ after, signal }: Options<'trace', 'limit'> = {}): Promise<TraceEntry[]> {
    return wholeTrace((page) => this.call('trace', { ...page, signal }), after);
  }

  /** The PNG of an entry's `frame`. */
  async traceFrame(hash: string, options: CallOptions = {}): Promise<Uint8Array> {
    return (await this.call('trace_frame', { hash, ...options })).png;
  }

  /** The timeline as one HTML page with its frames inside, of 25 MB at most. It needs no server to be read. */
  async traceHtml({ after, signal }: Options<'trace', 'limit'> = {}): Promise<string> {
    const { html } = await timelineFile({
      box: this.id,
      entries: await this.trace({ after, signal }),
      readFrame: async (box, hash) =>
        (await this.transport.invoke({ op: 'trace_frame', box, input: { hash }, signal })).png,
    });
    return html;
  }

  async remove(options: CallOptions = {}): Promise<void> {
    await this.call('remove', options);
  }

  /** Lets go of the connection. The box keeps running. */
  disconnect(): Promise<void> {
    return this.transport.close();
  }
}
