import { HolmError } from '../../../shared/errors.ts';
import { type Keysym, parseKey } from '../keys.ts';

/** `code` is Linux's. Group 0 is the US layout, and the others hold borrowed symbols. */
export interface Key {
  code: number;
  group: number;
  shifted: boolean;
}

/** The first code of each run of printable keys, with their plain and their shifted symbols. */
const PRINTABLE_ROWS = [
  [2, '1234567890-=', '!@#$%^&*()_+'],
  [16, 'qwertyuiop[]', 'QWERTYUIOP{}'],
  [30, "asdfghjkl;'`", 'ASDFGHJKL:"~'],
  [43, '\\zxcvbnm,./', '|ZXCVBNM<>?'],
] as const;

const NAMED_ROWS = [
  [1, 'Escape'],
  [14, 'BackSpace Tab'],
  [28, 'Return Control_L'],
  [42, 'Shift_L'],
  [54, 'Shift_R KP_Multiply Alt_L space Caps_Lock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 Num_Lock Scroll_Lock'],
  [71, 'KP_7 KP_8 KP_9 KP_Subtract KP_4 KP_5 KP_6 KP_Add KP_1 KP_2 KP_3 KP_0 KP_Decimal ISO_Level3_Shift'],
  [87, 'F11 F12'],
  [
    96,
    'KP_Enter Control_R KP_Divide Print Alt_R Linefeed Home Up Page_Up Left Right End Down Page_Down Insert Delete',
  ],
  [113, 'AudioVolumeMute AudioVolumeDown AudioVolumeUp'],
  [119, 'Pause'],
  [125, 'Super_L Super_R Menu'],
  [158, 'BrowserBack BrowserForward'],
  [163, 'MediaTrackNext MediaPlayPause MediaTrackPrevious MediaStop'],
  [172, 'BrowserHome BrowserRefresh'],
  [183, 'F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24'],
] as const;

/** X's eight modifiers in the order of their bits, each with the codes of its keys. */
const MODIFIERS = Object.entries({
  Shift: [42, 54],
  Lock: [58],
  Control: [29, 97],
  Mod1: [56, 100],
  Mod2: [69],
  Mod3: [],
  Mod4: [125, 126],
  Mod5: [84],
});

export const CAPS_LOCK = 0x02;
export const LOCKS = CAPS_LOCK | 0x10;
const TAB = 15;
const BACK_TAB = 0xfe20;
/** XKB's codes are Linux's plus this. */
const XKB_OFFSET = 8;
/** Chromium leaves out a keymap's highest key. */
const PADDING_CODE = 247;
const SPARE_GROUPS = [1, 2, 3];

/** The bit of the modifier that a key is, or 0. */
export function modifierOf(code: number): number {
  const index = MODIFIERS.findIndex(([, codes]: [string, number[]]) => codes.includes(code));
  return index < 0 ? 0 : 1 << index;
}

/**
 * Which key makes which symbol. A symbol that the US layout lacks goes into another group of a printable key,
 * because Chromium takes no text from any other key.
 */
export class Keymap {
  /** The symbols of each code in group 0. */
  readonly #levels = new Map<number, Keysym[]>();
  readonly #fixed = new Map<Keysym, Key>();
  readonly #spare: Key[];
  #borrowed = new Map<Keysym, Key>();

  constructor() {
    for (const [first, plain, shifted] of PRINTABLE_ROWS) {
      for (let index = 0; index < plain.length; index++)
        this.#levels.set(first + index, [plain.charCodeAt(index), shifted.charCodeAt(index)]);
    }
    const printable = [...this.#levels.keys()];
    this.#spare = SPARE_GROUPS.flatMap((group) => printable.map((code) => ({ code, group, shifted: false })));
    for (const [first, names] of NAMED_ROWS)
      for (const [index, name] of names.split(' ').entries())
        this.#levels.set(first + index, [parseKey(name)]);
    this.#levels.get(TAB)?.push(BACK_TAB);
    for (const [code, keysyms] of this.#levels)
      for (const [level, keysym] of keysyms.entries())
        this.#fixed.set(keysym, { code, group: 0, shifted: level > 0 });
  }

  find(keysym: Keysym): Key | undefined {
    return this.#fixed.get(keysym) ?? this.#borrowed.get(keysym);
  }

  /** Makes room for as many of these as fit, from the start. Keys that are down stay as they are. */
  borrow(keysyms: readonly Keysym[], isDown: (code: number) => boolean): void {
    const borrowed = new Map([...this.#borrowed].filter(([, { code }]) => isDown(code)));
    const free = this.#spare.filter(({ code }) => !isDown(code)).reverse();
    if (free.length === 0) {
      throw new HolmError(
        'failed',
        'The keymap has no free key for a character that it lacks. Release held keys, or paste the text.',
      );
    }
    for (const keysym of keysyms) {
      if (this.#fixed.has(keysym) || borrowed.has(keysym)) continue;
      const key = free.pop();
      if (!key) break;
      borrowed.set(keysym, key);
    }
    this.#borrowed = borrowed;
  }

  /** In XKB's text format. */
  toString(): string {
    const groups = new Map([...this.#levels].map(([code, keysyms]) => [code, [keysyms]]));
    for (const [keysym, { code, group }] of this.#borrowed) {
      const lists = groups.get(code) ?? [];
      while (lists.length < group) lists.push([keysym]);
      lists[group] = [keysym];
    }
    groups.set(PADDING_CODE, [[parseKey('Cancel')]]);
    const keys = [...groups].map(([code, lists]) => {
      const fields = lists.map((keysyms, group) => {
        const symbols = keysyms.map((keysym) => `0x${keysym.toString(16)}`);
        return `type[Group${group + 1}] = "${typeOf(keysyms)}", symbols[Group${group + 1}] = [${symbols}]`;
      });
      return `key <K${code}> { ${fields.join(', ')} };`;
    });
    const modifiers = MODIFIERS.filter(([, codes]) => codes.length > 0).map(
      ([name, codes]) => `modifier_map ${name} { ${codes.map((code) => `<K${code}>`)} };`,
    );
    return `xkb_keymap {
xkb_keycodes { minimum = 8; maximum = 255; ${[...groups.keys()].map((code) => `<K${code}> = ${code + XKB_OFFSET};`).join(' ')} };
xkb_types { include "basic" };
xkb_compatibility { include "basic+misc+iso9995" };
xkb_symbols { ${[...keys, ...modifiers].join('\n')} };
};
\0`;
  }
}

function typeOf([plain = 0, shifted]: Keysym[]): string {
  if (shifted === undefined) return 'ONE_LEVEL';
  return /[a-z]/.test(String.fromCharCode(plain)) ? 'ALPHABETIC' : 'TWO_LEVEL';
}
