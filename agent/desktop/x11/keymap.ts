import { HolmError } from '../../../shared/errors.ts';
import type { Keysym } from '../keys.ts';
import { type Connection, REPLACE } from './connection.ts';

export interface Key {
  keycode: number;
  shifted: boolean;
}

/** Keys for a run of symbols. The keymap changes only when `apply` is called. */
export interface Plan {
  keys: Key[];
  /** Applying it changes the keymap. */
  borrows: boolean;
  /** Applying it takes a borrowed symbol off the keymap. */
  evicts: boolean;
  apply(): void;
}

const NO_SYMBOL = 0;

/**
 * Which key makes which symbol. A symbol that no key makes is put on a keycode that has none. The
 * root window lists the keycodes borrowed that way, so an agent that follows a killed one finds them.
 */
export class Keymap {
  readonly #x: Connection;
  /** The symbols of each keycode, as the server lists them. */
  #rows = new Map<number, Keysym[]>();
  #keys = new Map<Keysym, Key>();
  /** Empty and borrowed keycodes with their symbols, the longest unchanged first. */
  #spare = new Map<number, Keysym>();

  constructor(x: Connection) {
    this.#x = x;
  }

  /** Reads the keymap anew, since a viewer or a command in the box may have changed it. */
  async load(): Promise<void> {
    const x = this.#x;
    // The lowest keycode is spare too, but a change that spans it would span the whole main block.
    const first = x.setup.min_keycode + 1;
    const [rows, borrowed] = await Promise.all([
      x.ask<Keysym[][]>((reply) =>
        x.client.GetKeyboardMapping(first, x.setup.max_keycode - first + 1, reply),
      ),
      x.numbers(x.root, x.atoms._HOLM_BORROWED_KEYS),
    ]);
    this.#rows = new Map(rows.map((row, index) => [first + index, row]));
    const order = [...this.#spare.keys()];
    const spare = [...this.#rows]
      .filter(([keycode, row]) => (borrowed.includes(keycode) ? row[0] === row[1] : !row.some(Boolean)))
      .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
    this.#spare = new Map(spare.map(([keycode, [keysym = NO_SYMBOL]]) => [keycode, keysym]));
    this.#index();
  }

  find(keysym: Keysym): Key | undefined {
    return this.#keys.get(keysym);
  }

  isSpare(keycode: number): boolean {
    return this.#spare.has(keycode);
  }

  /** Plans as many symbols from the start as can be on the keymap together. Keys that are down stay as they are. */
  plan(keysyms: readonly Keysym[], down: Iterable<number>): Plan {
    const taken = new Set(down);
    const loans = new Map<number, Keysym>();
    const keys: Key[] = [];
    for (const keysym of keysyms) {
      let key = this.#keys.get(keysym);
      if (!key || loans.has(key.keycode)) {
        const keycode =
          [...loans].find(([, lent]) => lent === keysym)?.[0] ??
          [...this.#spare.keys()].find((spare) => !taken.has(spare));
        if (keycode === undefined) break;
        loans.set(keycode, keysym);
        key = { keycode, shifted: false };
      }
      taken.add(key.keycode);
      keys.push(key);
    }
    if (keys.length === 0) {
      throw new HolmError(
        'failed',
        'The keymap has no free key for a character that it lacks. Release held keys, or paste the text.',
      );
    }
    const evicts = [...loans.keys()].some((keycode) => this.#spare.get(keycode) !== NO_SYMBOL);
    return { keys, borrows: loans.size > 0, evicts, apply: () => this.#assign(loans) };
  }

  /** Empties every borrowed keycode. */
  restore(): void {
    this.#assign(new Map(this.#borrowed().map((keycode) => [keycode, NO_SYMBOL])));
  }

  #borrowed(): number[] {
    return [...this.#spare.keys()].filter((keycode) => this.#spare.get(keycode) !== NO_SYMBOL);
  }

  /** Every program reloads the keymap after each request, so one request spans all the changes. */
  #assign(changes: ReadonlyMap<number, Keysym>): void {
    if (changes.size === 0) return;
    for (const [keycode, keysym] of changes) {
      this.#spare.delete(keycode);
      this.#spare.set(keycode, keysym);
      // In both columns, or the server would take a capital for a letter key and make it small.
      const row = this.#rows.get(keycode)?.map((_, column) => (column < 2 ? keysym : NO_SYMBOL));
      this.#rows.set(keycode, row ?? []);
    }
    this.#index();
    const [first, last] = [Math.min(...changes.keys()), Math.max(...changes.keys())];
    const rows = [...this.#rows].filter(([keycode]) => keycode >= first && keycode <= last);
    const keysyms = rows.flatMap(([, row]) => row);
    const { client, root, atoms } = this.#x;
    client.ChangeProperty(REPLACE, root, atoms._HOLM_BORROWED_KEYS, atoms.CARDINAL, 32, this.#borrowed());
    client.ChangeKeyboardMapping(first, keysyms.length / rows.length, keysyms);
  }

  /** The lowest keycode wins, which prefers the main block to the keypad and the extra keys. */
  #index(): void {
    this.#keys = new Map();
    for (const [keycode, [plain = NO_SYMBOL, shifted = NO_SYMBOL]] of this.#rows) {
      if (!this.#keys.has(plain)) this.#keys.set(plain, { keycode, shifted: false });
      if (!this.#keys.has(shifted)) this.#keys.set(shifted, { keycode, shifted: true });
    }
  }
}
