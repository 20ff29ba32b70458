import type { Point, Rect, Size } from '../../shared/ops/screen.ts';

/** Pixels row by row, each 0x??RRGGBB. */
export interface Picture extends Size {
  pixels: Uint32Array;
}

/** A picture at a place on the screen. Its pixels are 0xAARRGGBB, already multiplied by their alpha. */
export interface Sprite extends Picture {
  at: Point;
}

export function blank({ width, height }: Size): Picture {
  return { width, height, pixels: new Uint32Array(width * height) };
}

export function bytesOf(pixels: Uint32Array): Buffer {
  return Buffer.from(pixels.buffer, pixels.byteOffset, pixels.byteLength);
}

/** Whole rows of a picture, sharing its memory. */
export function rows({ width, height, pixels }: Picture, top: number, most: number): Picture {
  const count = Math.min(most, height - top);
  return { width, height: count, pixels: pixels.subarray(top * width, (top + count) * width) };
}

export function crop(picture: Picture, area: Rect): Picture {
  const part = blank(area);
  for (let y = 0; y < area.height; y++) {
    const start = (area.at.y + y) * picture.width + area.at.x;
    part.pixels.set(picture.pixels.subarray(start, start + area.width), y * area.width);
  }
  return part;
}

/** Draws on a picture whose top-left corner is at `origin` on the screen. */
export function drawSprite(picture: Picture, origin: Point, sprite: Sprite): void {
  for (const [index, over] of sprite.pixels.entries()) {
    const x = sprite.at.x - origin.x + (index % sprite.width);
    const y = sprite.at.y - origin.y + Math.floor(index / sprite.width);
    if (x < 0 || y < 0 || x >= picture.width || y >= picture.height) continue;
    const under = picture.pixels[y * picture.width + x] ?? 0;
    const showing = 1 - (over >>> 24) / 255;
    const mix = (shift: number): number =>
      Math.min(255, Math.round(((over >>> shift) & 255) + ((under >>> shift) & 255) * showing)) << shift;
    picture.pixels[y * picture.width + x] = mix(16) | mix(8) | mix(0);
  }
}

export function scaledSize({ width, height }: Size, percent: number): Size {
  const scaled = (length: number): number => Math.max(1, Math.round((length * percent) / 100));
  return { width: scaled(width), height: scaled(height) };
}

/** Averages over each new pixel's area when shrinking, so thin strokes survive. Interpolates when enlarging. */
export function scale(picture: Picture, percent: number): Picture {
  const { width, height } = scaledSize(picture, percent);
  return scaleRowsAndTurn(scaleRowsAndTurn(picture, width, percent), height, percent);
}

/** The weights of one new pixel add up to this, which lets red and blue share a multiplication. */
const WHOLE_WEIGHT = 256;

/** Gives each row a new length and makes it a column. Done twice, that scales both ways. */
function scaleRowsAndTurn({ width, height, pixels }: Picture, length: number, percent: number): Picture {
  const turned = blank({ width: height, height: length });
  const span = Math.max(1, 100 / percent);
  for (let column = 0; column < length; column++) {
    const centre = ((column + 0.5) * 100) / percent;
    const from = Math.min(width - 1, Math.max(0, centre - span / 2));
    const to = Math.min(width, centre + span / 2);
    const first = Math.floor(from);
    const weightBefore = (x: number): number =>
      Math.round(((Math.min(to, Math.max(from, x)) - from) / (to - from)) * WHOLE_WEIGHT);
    const weights = Int32Array.from(
      { length: Math.ceil(to) - first },
      (_, tap) => weightBefore(first + tap + 1) - weightBefore(first + tap),
    );
    for (let y = 0; y < height; y++) {
      let red_blue = 0x800080;
      let green = 0x8000;
      for (let tap = 0; tap < weights.length; tap++) {
        const pixel = pixels[y * width + first + tap] ?? 0;
        const weight = weights[tap] ?? 0;
        red_blue = (red_blue + Math.imul(pixel & 0xff00ff, weight)) | 0;
        green = (green + Math.imul(pixel & 0xff00, weight)) | 0;
      }
      turned.pixels[column * height + y] = ((red_blue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
    }
  }
  return turned;
}
