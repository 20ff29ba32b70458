export const BACKSPACE = 0xff08;
export const CTRL = 0xffe3;
const RETURN = 0xff0d;
const TAB = 0xff09;
const F1 = 0xffbe;
const UNICODE = 0x0100_0000;

const NAMED = new Map(
  Object.entries({
    Backspace: BACKSPACE,
    Tab: TAB,
    Enter: RETURN,
    Escape: 0xff1b,
    Home: 0xff50,
    ArrowLeft: 0xff51,
    ArrowUp: 0xff52,
    ArrowRight: 0xff53,
    ArrowDown: 0xff54,
    PageUp: 0xff55,
    PageDown: 0xff56,
    End: 0xff57,
    Insert: 0xff63,
    ContextMenu: 0xff67,
    Shift: 0xffe1,
    Control: CTRL,
    // A Mac's shortcuts are the box's with Cmd for Ctrl.
    Meta: CTRL,
    Alt: 0xffe9,
    Delete: 0xffff,
    '\n': RETURN,
    '\t': TAB,
  }),
);

/** For a DOM key name or one character. A dead key, an input method's and their like have none. */
export function keysymOf(key: string): number | undefined {
  const number = /^F(\d\d?)$/.exec(key)?.[1];
  if (number) return F1 + Number(number) - 1;
  if (NAMED.has(key) || !/^\P{Cc}$/u.test(key)) return NAMED.get(key);
  const point = key.codePointAt(0) ?? 0;
  return point <= 0xff ? point : UNICODE + point;
}
