import { isLaidOut, showsText } from './sight.ts';
import { childrenOf, whileUnchanged } from './tree.ts';

interface Span {
  element: Element;
  start: number;
  end: number;
  parent: Span | undefined;
}

/** Text as it is compared: in any case, and with either style of quotes and dots. */
export function fold(text: string): string {
  return text
    .normalize()
    .toLowerCase()
    .replace(/[\p{Co}\u00ad\u200b\u200e\u200f\ufeff]/gu, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replaceAll('…', '...')
    .replace(/\s+/g, ' ');
}

/** Letters and digits of scripts that put spaces between words. */
const WORDY = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u;

/** Where `part` begins a word of `text`. "Saved" is not in "Unsaved", nor "Item 1" in "Item 12". */
function* occurrences(text: string, part: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    const mid_word = WORDY.test(part.charAt(0)) && WORDY.test(text.charAt(at - 1));
    const mid_number = /\d$/.test(part) && /\d/.test(text.charAt(at + part.length));
    if (!mid_word && !mid_number) yield at;
  }
}

const NEGATION = /(?:\b(?:no|not|never|cannot)|n't)(?: be| been| yet)* $/;
const NEGATION_CHARS = 20;

/** Whether `part` is in `text`, and not denied there. "Saved" is not in "Could not be saved". */
export function mentions(text: string, part: string): boolean {
  return occurrences(text, part).some((at) => !isDenied(text, 0, at));
}

function isDenied(text: string, from: number, at: number): boolean {
  return NEGATION.test(text.slice(Math.max(from, at - NEGATION_CHARS), at));
}

/** All of the document's visible text as one string, so that a search costs one pass however deep it is. */
const index = whileUnchanged(() => {
  const pieces: string[] = [];
  const owners: { start: number; span: Span }[] = [];
  let length = 0;
  let spaced = true;
  const add = (text: string, span: Span): void => {
    const piece = spaced ? text.trimStart() : text;
    if (piece === '') return;
    pieces.push(piece);
    owners.push({ start: length, span });
    length += piece.length;
    spaced = piece.endsWith(' ');
  };
  const read = (element: Element, parent?: Span): void => {
    if (!isLaidOut(element)) return;
    const span: Span = { element, start: length, end: length, parent };
    const apart =
      element.localName === 'br' || !/^(inline|contents)$/.test(getComputedStyle(element).display);
    if (apart) add(' ', span);
    for (const child of childrenOf(element)) {
      if (child instanceof Element) read(child, span);
      else if (child instanceof Text && showsText(element)) add(fold(child.data), span);
    }
    if (apart) add(' ', span);
    span.end = length;
  };
  if (document.documentElement) read(document.documentElement);
  return { text: pieces.join(''), owners };
});

/** The innermost elements that show this folded text, and whether it is all that they show. */
export function* showing(wanted: string): Generator<{ element: Element; whole: boolean }> {
  const { text, owners } = index();
  let owner = 0;
  for (const start of occurrences(text, wanted)) {
    while ((owners[owner + 1]?.start ?? Infinity) <= start) owner++;
    let span = owners[owner]?.span;
    while (span && span.end < start + wanted.length) span = span.parent;
    if (!span || isDenied(text, span.start, start)) continue;
    const whole =
      span.end - span.start <= wanted.length + 2 && text.slice(span.start, span.end).trim() === wanted;
    yield { element: span.element, whole };
  }
}
