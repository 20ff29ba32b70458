import type { KnownBox } from '../boxes/record.ts';

/** What a server remembers. Runtimes stay the authority on what is running. */
export interface Store {
  readonly states: States;
  getBox(id: string): Promise<KnownBox | undefined>;
  putBox(box: KnownBox): Promise<void>;
  deleteBox(id: string): Promise<void>;
  /** Boxes that are gone are listed too, for as long as the store keeps them. */
  listBoxes(): Promise<KnownBox[]>;
}

/** Saved logins by name. Each is the JSON of a state file, and is a secret. */
export interface States {
  /** Completes "There is no state x", so that a user can tell why. */
  readonly where: string;
  get(name: string): Promise<string | undefined>;
  put(name: string, json: string): Promise<void>;
  /** False if there was none. */
  delete(name: string): Promise<boolean>;
  /** The names, sorted. */
  list(): Promise<string[]>;
}
