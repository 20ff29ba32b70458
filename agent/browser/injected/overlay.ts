import type { Id } from '../page-api.ts';
import { living } from './ids.ts';
import { labelsOf } from './roles.ts';
import { boundsOf, isDrawn, isInViewport } from './sight.ts';

const COLOUR = '#e6007a';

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
    div::before { content: attr(data-text); position: absolute; right: 0; top: -7px; white-space: pre;
      background: ${COLOUR}; color: white; font: bold 11px/13px sans-serif }`);
  root.adoptedStyleSheets = [sheet];

  for (const { id, text } of marks) {
    const element = living(id);
    const shown = element && [element, ...labelsOf(element)].find(isDrawn);
    const bounds = shown && boundsOf(shown);
    if (!bounds || (in_view_only && !isInViewport(bounds))) continue;
    const frame = root.appendChild(document.createElement('div'));
    frame.dataset.text = text;
    const { x, y, width, height } = bounds;
    frame.style.cssText = `left: ${x + scrollX}px; top: ${y + scrollY}px; width: ${width}px; height: ${height}px`;
  }
  document.documentElement.append(overlay);
  overlay.showPopover();
  return { overlay, drawn: root.childElementCount };
}
