import type { ElementMark, FrameMark, Id, Point } from '../page-api.ts';
import { idOf, living } from './ids.ts';
import { nameOf, textOf } from './names.ts';
import { isVisible, roleOf } from './roles.ts';
import { rowOf, rowShows } from './rows.ts';
import { frames } from './search.ts';
import { followPath, selectorOf } from './selector.ts';
import { selectAll } from './tree.ts';

const MAX_NAME_CHARS = 200;

/** Enough of an element to know it in another browser that shows the same page. */
export function markOf(id: Id): ElementMark | null {
  const element = living(id);
  if (!element) return null;
  const mark = { tag: element.localName, ...identityOf(element), selector: selectorOf(element) };
  // A row tells only among elements that look alike, and a form's own rows come and go with its errors.
  const row = rowOf(element);
  const is_listed = row?.element.deref()?.matches('tr, li, article, [role]') || alikeTo(mark).length > 1;
  return { ...mark, row: is_listed ? row?.mark : undefined };
}

/** The visible elements that fit a mark. `placed` is for the one that is where the marked one was. */
export function marked(mark: ElementMark): ({ id: Id; placed: boolean } | FrameMark)[] {
  const [placed] = followPath(mark.selector);
  const fitting = alikeTo(mark).filter((element) => !mark.row || rowShows(element, mark.row));
  const visible = fitting.filter((element) => element === placed || isVisible(element));
  return [...visible.map((element) => ({ id: idOf(element), placed: element === placed })), ...frames()];
}

/** A point of the viewport on the screen. A window has its bars on top, and the same border on the other sides. */
export function onScreen({ x, y }: Point): Point {
  const zoom = devicePixelRatio;
  const border = Math.max(0, (outerWidth - innerWidth * zoom) / 2);
  return {
    x: Math.round(screenX + border + x * zoom),
    y: Math.round(screenY + outerHeight - border + (y - innerHeight) * zoom),
  };
}

function alikeTo({ tag, role, name }: ElementMark): Element[] {
  return selectAll(CSS.escape(tag)).filter((element) => {
    const own = identityOf(element);
    return own.role === role && own.name === name;
  });
}

function identityOf(element: Element): Pick<ElementMark, 'role' | 'name'> {
  const name =
    nameOf(element) || (element.matches('input, textarea, select, [contenteditable]') ? '' : textOf(element));
  return { role: roleOf(element) || element.localName, name: name.slice(0, MAX_NAME_CHARS) };
}
