import { HolmError } from '../../../shared/errors.ts';
import type { Keysym } from '../keys.ts';
import { type Connection, REPLACE } from './connection.ts';

export interface Key {
  keycode: number;
  shifted: boolean;
}

const NO_SYMBOL = 0;

/**
 * Which key makes which symbol. A symbol that no key makes is put on a keycode that has none. The
 * root window lists the keycodes borrowed that way, so an agent that follows a killed one finds them.
 */
export class Keymap {
  readonly #x: Connection;
  #keys = new Map<Keysym, Key>();
  /** Empty and borrowed keycodes with their symbols, the longest unused first. */
  #spare = new Map<number, Keysym>();

  constructor(x: Connection) {
    this.#x = x;
  }

  /** Reads the keymap anew, since a viewer or a command in the box may have changed it. */
  async load(): Promise<void> {
    const x = this.#x;
    const { min_keycode, max_keycode } = x.setup;
    const [rows, borrowed] = await Promise.all([
      x.ask<number[][]>((reply) =>
        x.client.GetKeyboardMapping(min_keycode, max_keycode - min_keycode + 1, reply),
      ),
      x.numbers(x.root, x.atoms._HOLM_BORROWED_KEYS),
    ]);
    this.#keys = new Map();
    const spare = new Map<number, Keysym>();
    for (const [index, row] of rows.entries()) {
      const keycode = min_keycode + index;
      const [plain = NO_SYMBOL, shifted = NO_SYMBOL] = row;
      const ours = borrowed.includes(keycode) && plain === shifted;
      if (ours || row.every((keysym) => keysym === NO_SYMBOL)) spare.set(keycode, plain);
      // The lowest keycode wins, which prefers the main block to the keypad and the extra keys.
      if (!this.#keys.has(plain)) this.#keys.set(plain, { keycode, shifted: false });
      if (!this.#keys.has(shifted)) this.#keys.set(shifted, { keycode, shifted: true });
    }
    const order = [...this.#spare.keys()];
    this.#spare = new Map([...spare].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b)));
  }

  find(keysym: Keysym): Key | undefined {
    return this.#keys.get(keysym);
  }

  isSpare(keycode: number): boolean {
    return this.#spare.has(keycode);
  }

  /**
   * Finds keys for as many symbols from the start as can be on the keymap together. The keymap
   * changes only when `apply` is called; `evicts` says that a symbol then leaves it.
   */
  plan(keysyms: readonly Keysym[], down: Iterable<number>): { keys: Key[]; evicts: boolean; apply(): void } {
    const taken = new Set(down);
    const loans = new Map<Keysym, Key>();
    const keys: Key[] = [];
    let evicts = false;
    for (const keysym of keysyms) {
      let key = loans.get(keysym) ?? this.#keys.get(keysym);
      const lent_away =
        key && !loans.has(keysym) && [...loans.values()].some((loan) => loan.keycode === key?.keycode);
      if (!key || lent_away) {
        const free = [...this.#spare].find(([keycode]) => !taken.has(keycode));
        if (!free) break;
        evicts ||= free[1] !== NO_SYMBOL;
        key = { keycode: free[0], shifted: false };
        loans.set(keysym, key);
      }
      taken.add(key.keycode);
      keys.push(key);
    }
    if (keys.length > 0) return { keys, evicts, apply: () => this.#lend(loans) };
    throw new HolmError(
      'failed',
      'The keymap has no free key for a character that it lacks. Release held keys, or paste the text.',
    );
  }

  /** Empties every borrowed keycode. */
  restore(): void {
    for (const [keycode, keysym] of [...this.#spare])
      if (keysym !== NO_SYMBOL) this.#assign(keycode, NO_SYMBOL);
    this.#record([]);
  }

  #lend(loans: ReadonlyMap<Keysym, Key>): void {
    if (loans.size === 0) return;
    const borrowed = [...this.#spare]
      .filter(([, keysym]) => keysym !== NO_SYMBOL)
      .map(([keycode]) => keycode);
    this.#record([...new Set([...borrowed, ...[...loans.values()].map(({ keycode }) => keycode)])]);
    for (const [keysym, { keycode }] of loans) this.#assign(keycode, keysym);
  }

  #assign(keycode: number, keysym: Keysym): void {
    const old = this.#spare.get(keycode) ?? NO_SYMBOL;
    if (this.#keys.get(old)?.keycode === keycode) this.#keys.delete(old);
    this.#keys.set(keysym, { keycode, shifted: false });
    this.#spare.delete(keycode);
    this.#spare.set(keycode, keysym);
    // In both columns, or the server would take a capital for a letter key and make it small.
    this.#x.client.ChangeKeyboardMapping(keycode, 2, [keysym, keysym]);
  }

  #record(keycodes: number[]): void {
    const { client, root, atoms } = this.#x;
    client.ChangeProperty(REPLACE, root, atoms._HOLM_BORROWED_KEYS, atoms.CARDINAL, 32, keycodes);
  }
}
