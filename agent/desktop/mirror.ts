import type { Rect } from '../../shared/ops/screen.ts';
import type { Display } from './display.ts';
import { overlap, union, whole } from './geometry.ts';
import { blank, bytesOf, type Picture, rows } from './picture.ts';
import { BAND_ROWS, type Band, encodeBand, joinBands } from './png.ts';

/** A copy of the screen that is read, and encoded, only where it was drawn on. One caller at a time. */
export class Mirror {
  picture = blank({ width: 0, height: 0 });
  /** Goes up whenever a pixel of `picture` changes. */
  version = 0;
  readonly #display: Display;
  #bands: (Promise<Band> | undefined)[] = [];
  #drawn: Rect | undefined;

  constructor(display: Display) {
    this.#display = display;
    display.framebuffer.onDraw((area) => {
      this.#drawn = union(this.#drawn, area);
    });
  }

  async update(): Promise<void> {
    await this.#display.flush();
    const { size } = this.#display;
    if (size.width !== this.picture.width || size.height !== this.picture.height) {
      this.picture = blank(size);
      this.version++;
      this.#bands = [];
      this.#drawn = whole(size);
    }
    const area = this.#drawn && overlap(this.#drawn, whole(size));
    if (!area) return;
    const complete = await this.#copy(area);
    // Drawing during a partial read may have left new rows beside old ones.
    if (!complete && this.#drawn) await this.#copy(whole(size));
  }

  async png(): Promise<Buffer> {
    const bands: Promise<Band>[] = [];
    for (let top = 0; top < this.picture.height; top += BAND_ROWS) {
      bands.push(this.#bands[top / BAND_ROWS] ?? encodeBand(rows(this.picture, top, BAND_ROWS)));
    }
    const encoded = await Promise.all(bands);
    this.#bands = bands;
    return joinBands(this.picture, encoded);
  }

  /** Copies the bands that an area touches, and returns whether those were all. */
  async #copy(area: Rect): Promise<boolean> {
    const top = area.at.y - (area.at.y % BAND_ROWS);
    const bottom = Math.min(
      this.picture.height,
      Math.ceil((area.at.y + area.height) / BAND_ROWS) * BAND_ROWS,
    );
    this.#drawn = undefined;
    let fresh: Picture;
    try {
      fresh = await this.#display.framebuffer.read(top, bottom - top);
    } catch (error) {
      this.#drawn = whole(this.picture);
      throw error;
    }
    for (let y = top; y < bottom; y += BAND_ROWS) {
      const now = bytesOf(rows(fresh, y - top, BAND_ROWS).pixels);
      const before = bytesOf(rows(this.picture, y, BAND_ROWS).pixels);
      // Applications redraw much that they have not changed.
      if (now.equals(before)) continue;
      before.set(now);
      this.#bands[y / BAND_ROWS] = undefined;
      this.version++;
    }
    return bottom - top === this.picture.height;
  }
}
