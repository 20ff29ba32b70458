import { messageOf } from '../errors.ts';
import { api, boxPath } from './api.ts';
import { whyNoScreen } from './box-parts.ts';
import { type Child, el, fill, refill } from './dom.ts';
import { action } from './prompts.ts';
import type { Roster } from './roster.ts';

interface Link {
  url: string;
  password?: string;
}

/** One screen as it is now: the viewer's own page in a frame, and the buttons that take it over and release it. */
export class LiveScreen {
  readonly #tools = el('div', 'tools');
  readonly #room = el('div', 'room');
  readonly element = el('div', 'panel live', this.#tools, this.#room);
  readonly #path: string;
  /** The link that controls the screen, while a takeover that was begun or joined here lasts. */
  #control: Link | undefined;

  constructor(
    private readonly id: string,
    readonly screen: number,
    private readonly roster: Roster,
  ) {
    this.#path = boxPath(id, screen);
  }

  draw(): void {
    const no_screen = whyNoScreen(this.roster.find(this.id));
    const is_held = this.roster.heldIn(this.id).has(this.screen);
    if (!is_held) this.#control = undefined;
    const control = this.#control;
    this.#tools.hidden = no_screen !== undefined;
    refill(this.#tools, [is_held, control], () => [
      el(
        'span',
        'place',
        is_held ? 'Release gives the screen back to the agent.' : "Taking over holds the agent's input back.",
      ),
      !is_held && action('Take over in private', () => this.#takeOver({ private: true })),
      // Asking for the least leaves a takeover as strict as it is.
      !control &&
        action(is_held ? 'Take control' : 'Take over', () => this.#takeOver({ shared: is_held }), 'primary'),
      is_held && action('Release', () => this.#release()),
    ]);
    refill(this.#room, [no_screen, control], () => {
      if (no_screen) return [el('p', 'blank', no_screen)];
      return control ? viewerAt(control) : [this.#watched()];
    });
  }

  #watched(): HTMLElement {
    const place = el('div', 'room');
    api.json<Link>(`${this.#path}/viewer/link`, { method: 'POST' }).then(
      (link) => fill(place, ...viewerAt(link)),
      (error) => fill(place, el('p', 'blank', messageOf(error))),
    );
    return place;
  }

  async #takeOver(body: object): Promise<void> {
    const link = await api.json<Link>(`${this.#path}/takeover`, { method: 'POST', body });
    await this.roster.catchUpWith(this.id);
    this.#control = link;
    this.draw();
  }

  async #release(): Promise<void> {
    await api.fetch(`${this.#path}/takeover`, { method: 'DELETE' });
    await this.roster.catchUpWith(this.id);
  }
}

/** A box whose policy publishes its viewer has it at another origin, which this page may not frame. */
function viewerAt({ url, password }: Link): Child[] {
  const open = el(
    'a',
    { className: 'button primary', href: url, target: '_blank', rel: 'noreferrer' },
    'Open the viewer',
  );
  return [
    password && el('p', 'banner', "The viewer's password is ", el('code', {}, password)),
    new URL(url).origin === location.origin
      ? el('iframe', { src: url, title: 'The live screen' })
      : el('div', 'blank', el('p', {}, "This box's viewer has an address of its own."), open),
  ];
}
