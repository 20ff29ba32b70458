import type { Input, OpName, Output } from './ops/table.ts';

/** Which stream a piece of output belongs to. A file's bytes are `stdout`; a build's progress is `stderr`. */
export type Channel = 'stdout' | 'stderr';

/** Takes output as it is made. While its promise is pending, the producer is held back. */
export type Sink = (channel: Channel, bytes: Uint8Array) => void | Promise<void>;

/** Who makes a call. Each of the three roles of a workspace includes those before it. */
export type Caller =
  | { role: 'viewer' | 'member' | 'admin'; workspace: string }
  | { role: 'operator' | 'scheduler'; workspace?: undefined };

/** What holmd knows of where a call came from. No client can set it, and with no server there is none. */
export interface Asker {
  caller: Caller;
  /** Where the caller reached holmd, for addresses in the result. */
  origin: string;
  request_id: string;
}

/** A call as it arrives at an edge, before anything about it has been checked. */
export interface RawCall {
  op: string;
  input: unknown;
  /** A box's id, or a prefix that only one box has. */
  box?: string;
  screen?: number;
  /** Names this call. Sent again under the same key, it returns its first result and does not act twice. */
  key?: string;
  /** Its sender has sent it before, on a link that was cut. Cancelling this cancels that. */
  again?: boolean;
  signal?: AbortSignal;
  /** Bytes that stream in: a file's contents, a command's standard input. */
  body?: AsyncIterable<Uint8Array>;
  output?: Sink;
  asker?: Asker;
  /** The caller can take "it has been queued" for an answer. */
  deferrable?: boolean;
}

export interface Call<Name extends OpName> extends RawCall {
  op: Name;
  input: Input<Name>;
}

/** Whatever answers calls: the control plane in this process, or a holmd elsewhere. It throws HolmError. */
export interface Transport {
  invoke<Name extends OpName>(call: Call<Name>): Promise<Output<Name>>;
  /** Lets go of connections. Boxes keep running. */
  close(): Promise<void>;
}

export function streams(call: RawCall): boolean {
  return call.body !== undefined || call.output !== undefined;
}

/** Hands a call's output on as text, for progress that a person reads. */
export function textTo(progress: (text: string) => void): Sink {
  return (_channel, bytes) => progress(Buffer.from(bytes).toString());
}
