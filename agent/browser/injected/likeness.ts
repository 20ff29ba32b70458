import type { Id } from '../page-api.ts';
import { idOf, living, recycledFrom } from './ids.ts';
import { nameOf } from './names.ts';
import { isVisible, kindOf } from './roles.ts';
import { rowOf, rowShows } from './rows.ts';
import { followPath, selectorOf } from './selector.ts';
import { ancestry, selectAll } from './tree.ts';

/** How far out from a field a page may draw what was typed into it. */
const WRAPPER_DEPTH = 4;

/** Enough of an element to know the one that a redraw puts in its place. */
export interface Likeness {
  element: Element;
  id: Id;
  selector: string;
  name: string;
  /** A list's checkboxes share a name or have none, so each is known by its row. */
  mark?: string;
}

export function likenessOf(element: Element): Likeness {
  const mark = kindOf(element) === 'toggle' ? rowOf(element)?.mark : undefined;
  return { element, id: idOf(element), selector: selectorOf(element), name: nameOf(element), mark };
}

/** The element itself, or else one of its name: where it was, or the only one anywhere. */
export function twinOf({ element, id, selector, name, mark }: Likeness): Element | undefined {
  if (element.isConnected && recycledFrom(id) === undefined) return element;
  const isTwin = (each: unknown): each is Element =>
    each instanceof Element && nameOf(each) === name && (!mark || rowShows(each, mark));
  const [placed] = followPath(selector);
  if (isTwin(placed) && placed !== element) return placed;
  const named =
    name || mark ? selectAll(element.localName).filter((each) => isTwin(each) && isVisible(each)) : [];
  return named.length === 1 ? named[0] : undefined;
}

let pinned: (Likeness & { text_around: string }) | undefined;

export function pin(id: Id): void {
  const element = living(id);
  pinned = element && { ...likenessOf(element), id, text_around: textAround(element) };
}

export function successor(id: Id): Id | null {
  const twin = pinned?.id === id ? twinOf(pinned) : living(id);
  return twin ? idOf(twin) : null;
}

export function echoes(text: string): boolean {
  const [word] = text.match(/[\p{L}\d]+/u) ?? [];
  if (!pinned || !word) return false;
  return textAround(pinned.element).split(word).length > pinned.text_around.split(word).length;
}

function textAround(element: Element): string {
  return [...ancestry(element).take(WRAPPER_DEPTH)].at(-1)?.textContent ?? '';
}
