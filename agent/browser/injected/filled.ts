import type { Id } from '../page-api.ts';
import { elementOf, idOf } from './ids.ts';
import { type Likeness, likenessOf, twinOf } from './likeness.ts';
import { valueIn } from './values.ts';

// A page may change a field well after it was filled: when the focus leaves it, after a pause, or in a redraw.
// No fill can wait for all of that, so the actions that follow look back.

const MAX_WATCHED = 100;

let watched: { likeness: Likeness; value: string | undefined }[] = [];

// What is typed into a field afterwards is no doing of the page's, and nor is what follows an enter.
for (const type of ['keydown', 'beforeinput']) {
  addEventListener(type, (event) => event.isTrusted && unwatch(event), true);
}

function unwatch(event: Event): void {
  const submits = event instanceof KeyboardEvent && event.key === 'Enter';
  watched = watched.filter(({ likeness }) => !submits && !likeness.element.matches(':focus-within'));
}

export function watchValue(id: Id): void {
  const field = elementOf(id);
  const others = watched.filter(({ likeness }) => likeness.element !== field).slice(1 - MAX_WATCHED);
  watched = [...others, { likeness: likenessOf(field), value: valueIn(field) }];
}

export function alteredFields(last_look: boolean): Id[] {
  const altered: Id[] = [];
  watched = watched.filter(({ likeness, value }) => {
    const field = twinOf(likeness);
    const kept = field !== undefined && valueIn(field) === value;
    if (field && !kept) altered.push(idOf(field));
    return kept && !last_look;
  });
  return altered;
}
