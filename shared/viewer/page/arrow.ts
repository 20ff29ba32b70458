import type { News } from '../news.ts';
import { HAS_TOUCH, part } from './face.ts';

/** Shows a watcher the box's pointer, on a desktop whose picture has none. */
export class Arrow {
  #at: News['pointer'];

  constructor() {
    // noVNC scales its canvas a frame after the room for it has changed.
    new ResizeObserver(() => requestAnimationFrame(() => requestAnimationFrame(() => this.draw()))).observe(
      part('screen'),
    );
    part('screen').addEventListener('scroll', () => this.draw(), true);
  }

  moveTo(at: News['pointer']): void {
    this.#at = at;
    this.draw();
  }

  draw(): void {
    const [arrow, canvas] = [part('arrow'), part('screen').querySelector('canvas')];
    // Zoomed on a phone, the canvas holds a part of the screen, and noVNC does not say which.
    const is_clipped = HAS_TOUCH && part('zoom').ariaPressed === 'true';
    arrow.hidden = !this.#at || !canvas?.width || is_clipped;
    if (!this.#at || !canvas) return;
    const [shown, room] = [canvas.getBoundingClientRect(), part('screen').getBoundingClientRect()];
    const scale = shown.width / canvas.width;
    arrow.style.left = `${shown.x - room.x + this.#at.x * scale}px`;
    arrow.style.top = `${shown.y - room.y + this.#at.y * scale}px`;
  }
}
