import type { Point, Rect, Size } from '../../shared/ops/screen.ts';
import { readBoot } from '../boot.ts';
import { overlap, union, whole } from '../desktop/geometry.ts';
import type { Accessible } from './accessible.ts';

const CORNER = { x: 0, y: 0 };
/** More than a window manager's borders, and less than a shadow on both sides. */
const SHADOWS_PX = 16;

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
  const { popup } = widget;
  const floats = popup !== undefined || !top_level;
  // A popup is a window of its own, except in GTK 4. Wayland tells neither its toolkit nor us where it is.
  const within = floats && !app.uses('gtk4') ? 'screen' : 'window';
  if (within === 'screen' && readBoot().server === 'wayland') return undefined;
  const clipping = ancestors
    .slice(0, ancestors.indexOf(popup ?? window))
    .filter(({ role }) => (app.uses('qt') ? CLIPPING_IN_QT : CLIPPING).includes(role));
  const [origin, own, ...clips] = await Promise.all([
    within === 'screen' ? CORNER : originOf(window),
    ...[widget, ...clipping].map((each) => each.extents(within)),
  ]);
  const drawn = clips.reduce((part, clip) => (part && clip ? overlap(part, clip) : part), own);
  if (!drawn) return undefined;
  const placed = { ...drawn, at: { x: drawn.at.x + origin.x, y: drawn.at.y + origin.y } };
  const inside = floats ? placed : overlap(placed, top_level.area);
  return inside && overlap(inside, whole(screen));
}

/** The point of the screen from which a window's toolkit counts. */
async function originOf(window: Accessible): Promise<Point> {
  const area = window.top_level?.area;
  if (!area) return CORNER;
  const [frame = area, ...parts] = await Promise.all(
    [window, ...window.children].map((each) => each.extents()),
  );
  const contents = parts.filter((part) => part !== undefined).reduce<Rect | undefined>(union, undefined);
  // With a title bar of its own, GTK counts from somewhere in its border or shadow. In GTK 4 that bar is a second child.
  const self_drawn = window.app.uses('gtk4')
    ? window.children.filter(({ role }) => role !== 'menu').length > 1
    : frame.width - area.width >= SHADOWS_PX;
  if (!contents || !self_drawn) return area.at;
  const border_px = Math.max(0, area.width - contents.width) >> 1;
  if (border_px >= SHADOWS_PX) return area.at;
  return { x: area.at.x + border_px - contents.at.x, y: area.at.y + border_px - contents.at.y };
}

export function centreOf({ at, width, height }: Rect): Point {
  return { x: at.x + (width >> 1), y: at.y + (height >> 1) };
}
