import type { KnownBox } from '../boxes/record.ts';

/** What a server remembers. Runtimes stay the authority on what is running. */
export interface Store {
  getBox(id: string): Promise<KnownBox | undefined>;
  putBox(box: KnownBox): Promise<void>;
  deleteBox(id: string): Promise<void>;
  /** Boxes that are gone are listed too, for as long as the store keeps them. */
  listBoxes(): Promise<KnownBox[]>;
}
