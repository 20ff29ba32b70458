import type { Id } from '../page-api.ts';
import { living } from './ids.ts';
import { labelsOf } from './roles.ts';
import { boundsOf, isDrawn, isInViewport } from './sight.ts';

const COLOUR = '#e6007a';
const LABEL = { height: 13, char_width: 7, most_moves: 6 };

interface Place {
  x: number;
  y: number;
  width: number;
}

const overlays = new WeakSet<Node>();
let labels: Element | undefined;

export function isOverlay(node: Node | undefined): boolean {
  return node !== undefined && overlays.has(node);
}

export function highlight(id: Id, ms: number): void {
  const overlay = draw([{ id, text: '' }], false).overlay;
  setTimeout(() => overlay.remove(), ms);
}

export function annotate(marks: { id: Id; text: string }[], in_view_only: boolean): number {
  labels?.remove();
  if (marks.length === 0) return 0;
  const { overlay, drawn } = draw(marks, in_view_only);
  labels = overlay;
  return drawn;
}

/** It lies in the top layer, over dialogs too, and takes no input. The texts are style, so no read sees them. */
function draw(marks: { id: Id; text: string }[], in_view_only: boolean): { overlay: Element; drawn: number } {
  const overlay = document.createElement('div');
  overlays.add(overlay);
  overlay.popover = 'manual';
  overlay.style.cssText =
    'all: initial !important; position: absolute !important; inset: 0 auto auto 0 !important';
  const root = overlay.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host::backdrop { display: none !important }
    div { position: absolute; pointer-events: none; outline: 2px solid ${COLOUR} }
    span { position: absolute; z-index: 1; pointer-events: none; white-space: pre; text-align: center;
      background: ${COLOUR}; color: white; font: bold 11px/${LABEL.height}px monospace }
    span::before { content: attr(data-text) }`);
  root.adoptedStyleSheets = [sheet];

  const taken: Place[] = [];
  let drawn = 0;
  for (const { id, text } of marks) {
    const element = living(id);
    const shown = element && [element, ...labelsOf(element)].find(isDrawn);
    const bounds = shown && boundsOf(shown);
    if (!bounds || (in_view_only && !isInViewport(bounds))) continue;
    const frame = root.appendChild(document.createElement('div'));
    const { x, y, width, height } = bounds;
    frame.style.cssText = `left: ${x + scrollX}px; top: ${y + scrollY}px; width: ${width}px; height: ${height}px`;
    drawn++;
    if (!text) continue;
    const label = root.appendChild(document.createElement('span'));
    const place = placeFor(text, bounds, taken);
    taken.push(place);
    label.dataset.text = text;
    label.style.cssText = `left: ${place.x + scrollX}px; top: ${place.y + scrollY}px; width: ${place.width}px`;
  }
  document.documentElement.append(overlay);
  overlay.showPopover();
  return { overlay, drawn };
}

/** At the frame's top right corner, or below the labels that are there: half of @e13 would read as @e1. */
function placeFor(text: string, frame: Place, taken: Place[]): Place {
  const width = text.length * LABEL.char_width;
  const x = Math.max(0, frame.x + frame.width - width);
  const beside = taken.filter((other) => other.x < x + width && x < other.x + other.width);
  let y = Math.max(0, frame.y - LABEL.height / 2);
  for (let moves = 0; moves < LABEL.most_moves; moves++) {
    const other = beside.find((each) => Math.abs(each.y - y) < LABEL.height);
    if (!other) break;
    y = other.y + LABEL.height + 1;
  }
  return { x, y, width };
}
