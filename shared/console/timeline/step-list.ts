import type { Step } from '../../timeline/steps.ts';
import { el, fill } from '../dom.ts';
import { clockOf, errorOf, wordingOf } from './wording.ts';

/** As in timeline.css. */
const ROW_PX = 52;
const SPARE_ROWS = 8;

export interface Listing {
  steps: Step[];
  selected: number;
  began_ms: number;
  names_screens: boolean;
}

/** The steps, of which only those in sight are in the document. */
export class StepList {
  readonly #rows = el('div', 'rows');
  readonly element = el(
    'div',
    { className: 'step-list', role: 'listbox', ariaLabel: 'Steps', tabIndex: 0 },
    this.#rows,
  );
  #listing: Listing = { steps: [], selected: -1, began_ms: 0, names_screens: false };
  #made = new Map<Step, HTMLElement>();

  constructor(private readonly onPick: (step: Step) => void) {
    this.element.addEventListener('scroll', () => this.#draw());
    new ResizeObserver(() => this.reveal()).observe(this.element);
  }

  show(listing: Listing): void {
    if (listing.names_screens !== this.#listing.names_screens) this.#made.clear();
    this.#listing = listing;
    this.#rows.style.height = `${listing.steps.length * ROW_PX}px`;
    this.#draw();
  }

  /** Scrolls no further than brings the selected step into sight. */
  reveal(): void {
    const { scrollTop, clientHeight } = this.element;
    const top = this.#listing.selected * ROW_PX;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_PX - clientHeight));
    this.#draw();
  }

  #draw(): void {
    const { steps, selected } = this.#listing;
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_PX) - SPARE_ROWS);
    const count = Math.ceil(this.element.clientHeight / ROW_PX) + 2 * SPARE_ROWS;
    const made = new Map<Step, HTMLElement>();
    for (const [offset, step] of steps.slice(first, first + count).entries()) {
      const row = this.#made.get(step) ?? this.#rowOf(step);
      const index = first + offset;
      row.style.top = `${index * ROW_PX}px`;
      row.ariaSelected = String(index === selected);
      row.ariaPosInSet = String(index + 1);
      row.ariaSetSize = String(steps.length);
      made.set(step, row);
    }
    this.#made = made;
    // A row that is put in again between a press and its release loses the click.
    const [rows, { children }] = [[...made.values()], this.#rows];
    if (rows.length !== children.length || rows.some((row, index) => row !== children[index]))
      fill(this.#rows, ...rows);
    this.element.setAttribute('aria-activedescendant', `step-${steps[selected]?.entry.seq}`);
  }

  #rowOf(step: Step): HTMLElement {
    const { seq, at_ms, actor, event } = step.entry;
    const { verb, object, detail } = wordingOf(event);
    const { began_ms, names_screens } = this.#listing;
    const has_screen = names_screens && 'screen' in event;
    const className = `row ${step.failed ? 'failed' : step.is_look ? 'look' : event.kind === 'acted' ? 'act' : ''}`;
    const by = [
      actor !== 'agent' && `by ${actor === 'person' ? 'a person' : 'holm'}`,
      has_screen && `screen ${step.screen}`,
    ];
    const below = [...by, step.failed && !errorOf(event) && 'failed', errorOf(event) ?? detail]
      .filter(Boolean)
      .join(' · ');
    return el(
      'div',
      { id: `step-${seq}`, className, role: 'option', onclick: () => this.onPick(step) },
      el('span', 'seq', String(seq)),
      el(
        'span',
        'words',
        el('span', 'line', el('b', {}, verb), ' ', el('bdi', {}, object)),
        below && el('small', 'line', below),
      ),
      el('time', {}, clockOf(at_ms - began_ms)),
    );
  }
}
