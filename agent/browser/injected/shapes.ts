import type { Point } from '../page-api.ts';
import { rootOf } from './tree.ts';

// What takes clicks somewhere other than in a box of its own: an area of an image map, and a stroke in SVG.

const ALONG = [0.5, 0.3, 0.7, 0.1, 0.9];

/** The picture that an area of an image map lies on. */
export function imageOf(element: Element): Element | undefined {
  const name = element instanceof HTMLAreaElement && element.closest('map')?.name;
  return (name && rootOf(element).querySelector(`img[usemap="#${CSS.escape(name)}"]`)) || undefined;
}

/** The box around such a shape. */
export function shapeBounds(element: Element): DOMRect | undefined {
  if (element instanceof SVGGeometryElement && getComputedStyle(element).stroke !== 'none') {
    // A level or an upright line has a box of no thickness.
    const { x, y, width, height } = element.getBoundingClientRect();
    return width + height > 0 ? new DOMRect(x - 1, y - 1, width + 2, height + 2) : undefined;
  }
  const image = imageOf(element)?.getBoundingClientRect();
  if (!image || !(element instanceof HTMLAreaElement) || element.shape === 'default') return image;
  const numbers = element.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(element.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, at) => at % 2 === 0);
  const ys = corners.filter((_, at) => at % 2 === 1);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/** Points of the viewport that lie on an SVG shape's outline. */
export function* spotsAlong(element: Element): Generator<Point> {
  if (!(element instanceof SVGGeometryElement)) return;
  const length = element.getTotalLength();
  for (const share of length > 0 ? ALONG : []) {
    const { x, y } = element.getPointAtLength(length * share).matrixTransform(element.getScreenCTM() ?? {});
    yield { x: Math.round(x), y: Math.round(y) };
  }
}
