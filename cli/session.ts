import type { Call, RawCall, Transport } from '../shared/call.ts';
import { log } from '../shared/log.ts';
import type { Input, OpName, Output, PublicOpName } from '../shared/ops/table.ts';
import { Interruption } from './exit.ts';
import { FoundServer, type ServerChoice } from './find-server.ts';

/** What the command line says beside a command's own arguments. */
export interface Settings extends ServerChoice {
  json?: boolean;
  box?: string;
  screen?: number;
}

/** One run of `holm`: where its calls go, which box they name, and how it ends. */
export class Session implements Transport {
  settings: Settings = {};
  exit_code = 0;
  /** The one exit code for all of holm's failures, in a command that keeps the others for itself. */
  failure_code: number | undefined;
  readonly signal: AbortSignal;
  readonly #server = new FoundServer(() => this.settings);

  constructor(signal: AbortSignal) {
    this.signal = signal;
  }

  get json(): boolean {
    return this.settings.json === true;
  }

  /** The box of a command that takes one. */
  get box(): string {
    return this.settings.box ?? '';
  }

  get interrupted(): Interruption | undefined {
    return this.signal.reason instanceof Interruption ? this.signal.reason : undefined;
  }

  /** Calls an operation on the box and the screen that the command line names. */
  call<Name extends PublicOpName>(
    op: Name,
    input: Input<Name>,
    streams: Pick<RawCall, 'body' | 'output'> = {},
  ): Promise<Output<Name>> {
    const { box, screen } = this.settings;
    return this.invoke({ op, input, box, screen, ...streams });
  }

  /** Any call made through the session is cancelled by Ctrl-C. */
  invoke<Name extends OpName>(call: Call<Name>): Promise<Output<Name>> {
    const signal = call.signal ? AbortSignal.any([call.signal, this.signal]) : this.signal;
    return this.#server.invoke({ ...call, signal });
  }

  async close(): Promise<void> {
    await this.#server.close().catch((error) => log('holm: could not close cleanly', error));
  }
}
