import type { Point, Rect, Size } from '../../shared/ops/screen.ts';
import { overlap, whole } from '../desktop/geometry.ts';
import type { Accessible } from './accessible.ts';
import { POPUPS } from './vocabulary.ts';

/** What may show only a part of its children. Qt's scroll areas are fillers and panels. */
const CLIPPING = ['scroll pane', 'viewport', 'table', 'tree', 'tree table', 'list'];
const CLIPPING_IN_QT = [...CLIPPING, 'filler', 'panel'];

/**
 * The part of a widget that is drawn, in screen pixels. A toolkit may not know where its window is, so it
 * is asked only for places within the window, and the display for the rest.
 */
export async function placeOf(widget: Accessible, screen: Size): Promise<Rect | undefined> {
  const { window, ancestors, app } = widget;
  const { top_level } = window;
  if (!widget.is('showing') || top_level?.state === 'minimised') return undefined;
  if (widget === window && top_level) return overlap(top_level.area, whole(screen));
  const popup = ancestors.findIndex(({ role }) => POPUPS.includes(role));
  const floats = popup >= 0 || !top_level;
  // A popup is a window of its own, with coordinates of its own, except in GTK 4.
  const within = floats && !app.uses('gtk4') ? 'screen' : 'window';
  const clipping = (popup >= 0 ? ancestors.slice(0, popup) : ancestors.slice(0, -1)).filter(({ role }) =>
    (app.uses('qt') ? CLIPPING_IN_QT : CLIPPING).includes(role),
  );
  const [origin, own, ...clips] = await Promise.all([
    originOf(window, within),
    ...[widget, ...clipping].map((each) => each.extents(within)),
  ]);
  const drawn = clips.reduce((part, clip) => (part && clip ? overlap(part, clip) : part), own);
  if (!drawn) return undefined;
  const placed = { ...drawn, at: { x: drawn.at.x + origin.x, y: drawn.at.y + origin.y } };
  const inside = floats ? placed : overlap(placed, top_level.area);
  return inside && overlap(inside, whole(screen));
}

/** The point of the screen from which a window's toolkit counts. */
async function originOf(window: Accessible, within: 'window' | 'screen'): Promise<Point> {
  const area = window.top_level?.area;
  if (!area) return { x: 0, y: 0 };
  if (window.app.uses('gtk4')) {
    // It counts from inside the border that it draws itself.
    const { width, height } = (await window.extents()) ?? area;
    return { x: area.at.x + ((area.width - width) >> 1), y: area.at.y + ((area.height - height) >> 1) };
  }
  if (within === 'window') return area.at;
  const sample = window.children.find((child) => child.is('showing'));
  const [believed, inner] = await Promise.all([sample?.extents('screen'), sample?.extents('window')]);
  if (!believed || !inner) return { x: 0, y: 0 };
  return { x: area.at.x + inner.at.x - believed.at.x, y: area.at.y + inner.at.y - believed.at.y };
}

export function centreOf({ at, width, height }: Rect): Point {
  return { x: at.x + (width >> 1), y: at.y + (height >> 1) };
}
