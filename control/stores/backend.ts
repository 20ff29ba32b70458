/**
 * Bytes under keys: all that a kind of store has to offer. A key is `folder/name`, in small letters, digits,
 * `_` and `-`. A write is whole or not at all, and once it has resolved a durable backend has it on disk.
 */
export interface Backend {
  /** For messages, as in "the store in /var/lib/holm". It holds no secret. */
  readonly where: string;
  readonly durable: boolean;
  get(key: string): Promise<Uint8Array | undefined>;
  put(key: string, value: Uint8Array): Promise<void>;
  /** False if the key has a value already. Of any number of racing processes, one gets true. */
  create(key: string, value: Uint8Array): Promise<boolean>;
  /** A key that is not there is no error. */
  delete(key: string): Promise<void>;
  /**
   * The keys that begin with `prefix`, which is a folder, its slash and perhaps the start of a name. They are
   * sorted, and follow the key `after`.
   */
  keys(prefix: string, after?: string): Promise<string[]>;
  /**
   * A lock among all the processes on this store, or undefined while another has it. It is let go when its
   * process dies. A backend without this is for one process.
   */
  tryLock?(name: string): Promise<AsyncDisposable | undefined>;
  close(): Promise<void>;
}
