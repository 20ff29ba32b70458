import { messageOf } from '../errors.ts';
import type { Box } from '../ops/boxes.ts';
import { linkTo } from './address.ts';
import { api, boxPath } from './api.ts';
import { badge, factsOf, removeButton, resumeButton, stateOf, whyNoScreen } from './box-parts.ts';
import { el, fill, refill } from './dom.ts';
import type { Roster } from './roster.ts';

const THUMBNAIL_PX = 720;

/** A box in the list. */
export class BoxCard {
  readonly #thumbnail = el('a', { className: 'thumbnail', tabIndex: -1 });
  readonly #title = el('div', 'name');
  readonly #facts = el('p', 'facts');
  readonly #actions = el('div', 'actions');
  readonly element = el('article', 'panel card', this.#thumbnail, this.#title, this.#facts, this.#actions);

  constructor(
    private box: Box,
    private readonly roster: Roster,
  ) {
    this.element.ariaLabel = box.id;
  }

  show(box: Box): void {
    this.box = box;
    const { id } = box;
    const [state, no_screen] = [stateOf(box, this.roster), whyNoScreen(box)];
    const [timeline, screen] = [linkTo({ box: id }), linkTo({ box: id, screen: 0 })];
    this.#thumbnail.href = no_screen ? timeline : screen;
    if (no_screen) fill(this.#thumbnail, el('p', 'blank', no_screen));
    refill(this.#title, state, () => [el('a', { className: 'id', href: timeline }, id), badge(state)]);
    fill(this.#facts, factsOf(box));
    refill(this.#actions, box.state, () => [
      !no_screen && el('a', { className: 'button', href: screen }, 'Watch'),
      resumeButton(box, this.roster),
      el('a', { className: 'button', href: timeline }, 'Timeline'),
      removeButton(box, this.roster),
    ]);
  }

  /** Only for a card that is in sight. A refusal replaces the picture, as it must during a private takeover. */
  async photograph(signal: AbortSignal): Promise<void> {
    const { top, bottom } = this.element.getBoundingClientRect();
    if (this.box.state !== 'ready' || bottom < 0 || top > innerHeight) return;
    const content = await this.#image(signal).catch((error) => el('p', 'blank', messageOf(error)));
    if (this.box.state === 'ready') fill(this.#thumbnail, content);
  }

  async #image(signal: AbortSignal): Promise<HTMLElement> {
    const { id } = this.box;
    const png = await api.blob(`${boxPath(id, 0)}/thumbnail?max_side=${THUMBNAIL_PX}`, { signal });
    const image = el('img', { src: URL.createObjectURL(png), alt: `The screen of ${id}` });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    return image;
  }
}
