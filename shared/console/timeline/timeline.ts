import type { TraceEntry } from '../../ops/trace-shapes.ts';
import { type Step, Steps } from '../../timeline/steps.ts';
import { button, el, fill } from '../dom.ts';
import { Stage, type StageHost } from './stage.ts';
import { StepList } from './step-list.ts';

const PAGE_STEPS = 10;

export interface TimelineHost extends StageHost {
  /** The reader has gone to a step, or with none, to whichever is the latest. */
  onMove(seq: number | undefined): void;
}

/** A trace to step through, in the console and in the file that `holm trace --html` writes. */
export class Timeline {
  readonly element: HTMLElement;
  readonly #steps = new Steps();
  readonly #list = new StepList((step) => this.#move(step.entry.seq));
  readonly #stage: Stage;
  readonly #looks = el('input', { type: 'checkbox', onchange: () => this.#draw(true) });
  readonly #failures = button('', () => this.#toNextFailure(), 'failures');
  readonly #latest = button('Latest', () => this.#move(undefined));
  readonly #place = el('span', 'place');
  readonly #scrubber = el('input', {
    type: 'range',
    ariaLabel: 'Step',
    oninput: () => this.#moveTo(this.#scrubber.valueAsNumber),
  });
  #shown: Step[] = [];
  #index = -1;
  /** With none, the latest step is shown, whichever that comes to be. */
  #seq: number | undefined;

  constructor(
    private readonly host: TimelineHost,
    signal?: AbortSignal,
  ) {
    this.#stage = new Stage(host);
    this.#failures.title = 'Go to the next failed step (N)';
    this.#latest.title = 'Go to the latest step, and follow new ones (End)';
    const [previous, next] = [this.#arrow('‹', 'Previous step', -1), this.#arrow('›', 'Next step', 1)];
    const tools = el('div', 'tools', this.#place, this.#failures, el('label', {}, this.#looks, 'Show looks'));
    this.element = el(
      'div',
      'timeline',
      el('aside', 'panel', tools, this.#list.element),
      el(
        'section',
        'panel',
        this.#stage.element,
        el('div', 'transport', previous, next, this.#scrubber, this.#latest),
      ),
    );
    addEventListener('keydown', (event) => this.#press(event), { signal });
    this.#draw(false);
  }

  get firstFailure(): number | undefined {
    return this.#steps.all.find(({ failed }) => failed)?.entry.seq;
  }

  add(entries: TraceEntry[]): void {
    for (const entry of entries) this.#steps.add(entry);
    const before = this.#index;
    this.#draw(false);
    if (this.#index !== before) this.#list.reveal();
  }

  /** A seq that is no step's stands for the step before it. */
  goTo(seq: number | undefined): void {
    this.#seq = seq;
    this.#draw(true);
  }

  #arrow(sign: string, name: string, by: number): HTMLElement {
    const onclick = () => this.#moveTo(this.#index + by);
    return el('button', { className: 'arrow', ariaLabel: name, title: name, onclick }, sign);
  }

  #move(seq: number | undefined): void {
    this.goTo(seq);
    this.host.onMove(seq);
  }

  #moveTo(index: number): void {
    const step = this.#shown[Math.max(0, Math.min(index, this.#shown.length - 1))];
    if (step) this.#move(step.entry.seq);
  }

  #toNextFailure(): void {
    const later = this.#shown.findIndex(({ failed }, index) => failed && index > this.#index);
    this.#move(this.#shown[later]?.entry.seq ?? this.firstFailure);
  }

  #press(event: KeyboardEvent): void {
    const is_elsewhere = !this.element.offsetParent || document.querySelector('dialog[open]');
    if (is_elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    const by = (steps: number) => () => this.#moveTo(this.#index + steps);
    const keys: Record<string, () => void> = {
      ArrowUp: by(-1),
      ArrowLeft: by(-1),
      ArrowDown: by(1),
      ArrowRight: by(1),
      PageUp: by(-PAGE_STEPS),
      PageDown: by(PAGE_STEPS),
      Home: () => this.#moveTo(0),
      End: () => this.#move(undefined),
      b: () => this.#stage.flip(),
      n: () => this.#toNextFailure(),
    };
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  #draw(reveal: boolean): void {
    const { all, source, screens } = this.#steps;
    const seq = this.#seq ?? Number.POSITIVE_INFINITY;
    const steps = all.filter(
      (step) => this.#looks.checked || !step.is_look || step.failed || step.entry.seq === seq,
    );
    const selected = Math.max(
      0,
      steps.findLastIndex(({ entry }) => entry.seq <= seq),
    );
    [this.#shown, this.#index] = [steps, selected];
    this.#list.show({ steps, selected, began_ms: all[0]?.entry.at_ms ?? 0, names_screens: screens > 1 });
    if (reveal) this.#list.reveal();

    const failures = steps.filter(({ failed }) => failed).length;
    this.#failures.hidden = failures === 0;
    fill(this.#failures, `${failures} failed`);
    fill(this.#place, steps.length > 0 ? `${selected + 1} of ${steps.length}` : 'No steps yet');
    Object.assign(this.#scrubber, { max: Math.max(0, steps.length - 1), value: selected });
    this.#latest.ariaPressed = String(this.#seq === undefined);
    const step = steps[selected];
    if (step) this.#stage.show(step, source);
  }
}
