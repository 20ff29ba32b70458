import type { FrameMark, Id, Point } from '../page-api.ts';
import { bringIntoView } from './aim.ts';
import { elementOf, idOf, living } from './ids.ts';
import { labelsOf, openModal } from './roles.ts';
import { isDrawn, isLaidOut } from './sight.ts';
import { ancestry, isFrame, walk } from './tree.ts';

let marked: { element: Element; left: number; top: number }[] = [];

export function markScroll(id: Id): void {
  marked = [...ancestry(living(id))].map((element) => ({
    element,
    left: element.scrollLeft,
    top: element.scrollTop,
  }));
}

export function restoreScroll(): void {
  for (const { element, left, top } of marked.splice(0)) element.scrollTo({ left, top, behavior: 'instant' });
}

export function reveal(id: Id): void {
  const element = elementOf(id);
  bringIntoView([element, ...labelsOf(element)].find(isDrawn) ?? element, 'center');
}

export function scroll(
  id: Id | null,
  to: 'by' | 'top' | 'bottom',
  by: Point,
): { at: Point; moved: boolean } | FrameMark {
  const sideways = to === 'by' && by.y === 0 && by.x !== 0;
  const area = id === null ? mainArea(sideways) : areaAround(elementOf(id), sideways);
  if (isFrame(area)) return { frame: idOf(area) };
  const offset = (): Point => ({ x: Math.round(area.scrollLeft), y: Math.round(area.scrollTop) });
  const before = offset();
  // A list that grows upwards counts its offsets down from zero.
  if (to === 'by') area.scrollBy({ left: by.x, top: by.y, behavior: 'instant' });
  else area.scrollTo({ top: to === 'top' ? -area.scrollHeight : area.scrollHeight, behavior: 'instant' });
  const at = offset();
  return { at, moved: at.x !== before.x || at.y !== before.y };
}

export function scrolls(element: Element, sideways = false): boolean {
  const spare = sideways
    ? element.scrollWidth - element.clientWidth
    : element.scrollHeight - element.clientHeight;
  if (spare <= 1) return false;
  const overflowOf = (each: Element): string => getComputedStyle(each)[sideways ? 'overflowX' : 'overflowY'];
  if (element === viewport())
    return ![document.documentElement, document.body].some((each) => each && overflowOf(each) === 'hidden');
  // The body's overflow passes to the viewport, unless the root has its own.
  if (element === document.body && overflowOf(document.documentElement) === 'visible') return false;
  return /auto|scroll/.test(overflowOf(element));
}

function viewport(): Element {
  return document.scrollingElement ?? document.documentElement;
}

function areaAround(element: Element, sideways: boolean): Element {
  if (isFrame(element) || scrolls(element, sideways)) return element;
  return (
    largestArea(element, sideways) ?? ancestry(element).find((each) => scrolls(each, sideways)) ?? viewport()
  );
}

/** What a person would scroll: an open dialog, the page, or else the main pane of an application. */
function mainArea(sideways: boolean): Element {
  const modal = openModal();
  if (modal) return areaAround(modal, sideways);
  return scrolls(viewport(), sideways)
    ? viewport()
    : (largestArea(document.documentElement, sideways) ?? viewport());
}

function largestArea(scope: Element, sideways: boolean): Element | undefined {
  const size = (element: Element | undefined): number =>
    element ? element.clientWidth * element.clientHeight : 0;
  let largest: Element | undefined;
  walk(scope, (element) => {
    if (!isLaidOut(element)) return false;
    const fills = isFrame(element) && 2 * size(element) > innerWidth * innerHeight;
    if (size(element) > size(largest) && (fills || scrolls(element, sideways))) largest = element;
    return true;
  });
  return largest;
}
