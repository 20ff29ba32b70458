import { messageOf } from '../../errors.ts';
import type { Point } from '../../ops/screen.ts';
import { el, fill } from '../dom.ts';

const SVG = 'http://www.w3.org/2000/svg';

/** A frame, with where a step was aimed. The last one stays until the next has loaded, so stepping does not flicker. */
export class Picture {
  readonly element = el('div', 'picture');
  #wanted: unknown;

  /** A rejection's message says why there is no frame. */
  async show(address: Promise<string>, alt: string, points: Point[] = []): Promise<void> {
    this.#wanted = address;
    this.element.ariaBusy = 'true';
    const content = await framed(address, alt, points).catch((error) => el('p', 'blank', messageOf(error)));
    if (this.#wanted !== address) return;
    this.element.ariaBusy = 'false';
    fill(this.element, content);
  }
}

async function framed(address: Promise<string>, alt: string, points: Point[]): Promise<HTMLElement> {
  const image = el('img', { src: await address, alt });
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const shares = points.map(({ x, y }) => ({ x: (100 * (x + 0.5)) / width, y: (100 * (y + 0.5)) / height }));
  const [first, last] = [shares[0], shares.slice(1).at(-1)];
  const frame = el(
    'div',
    'frame',
    image,
    last && wayThrough(shares),
    first && markAt(first, 'mark'),
    last && markAt(last, 'mark end'),
  );
  frame.style.setProperty('--ratio', String(width / height));
  frame.style.maxWidth = `${width}px`;
  return frame;
}

function markAt({ x, y }: Point, className: string): HTMLElement {
  const mark = el('span', className);
  Object.assign(mark.style, { left: `${x}%`, top: `${y}%` });
  return mark;
}

function wayThrough(shares: Point[]): SVGElement {
  const [drawing, line] = [document.createElementNS(SVG, 'svg'), document.createElementNS(SVG, 'polyline')];
  drawing.setAttribute('viewBox', '0 0 100 100');
  drawing.setAttribute('preserveAspectRatio', 'none');
  line.setAttribute('points', shares.map(({ x, y }) => `${x},${y}`).join(' '));
  drawing.append(line);
  return drawing;
}
