import type { WidgetQuery } from '../../shared/ops/widgets.ts';
import type { Accessible } from './accessible.ts';
import { isLabel, labelledBy } from './labels.ts';
import type { Survey } from './survey.ts';
import { BUTTONS, FIELDS, LABELS, MENU_ITEMS, rolesMeant } from './vocabulary.ts';

const ID = /^@w[0-9a-f]{8}$/;
/** Two characters of one word. Scripts without case, such as Chinese, do not mark where words end. */
const IN_WORD = /^[\p{Ll}\d]{2}$/u;
const CONTROLS = [...BUTTONS, ...FIELDS, ...MENU_ITEMS, 'page tab', 'link'];

export interface Match {
  widget: Accessible;
  /** The label that matched. */
  label?: Accessible;
}

export interface Ranked extends Match {
  /** The lower the better. Matches of one rank cannot be told apart. */
  rank: number;
}

export function isId(query: string): boolean {
  return ID.test(query);
}

/** A name without its case, its spacing, and the marks that end a label or a menu item. */
export function plain(name: string): string {
  const words = name.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
  return words.replace(/[ :：*….]{1,8}$/, '') || words;
}

/** Whether a query matches only as a piece of a word, as "OK" does "Bookmarks", and "No" does "None". */
export function isAccident({ widget, label }: Match, query: string): boolean {
  const words = plain(query);
  const isWholeIn = (name = ''): boolean => {
    const text = plain(name);
    const joins = (at: number): boolean => IN_WORD.test(text.charAt(at - 1) + text.charAt(at));
    for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1))
      if (!joins(at) && !joins(at + words.length)) return true;
    return false;
  };
  return !isId(query) && !isWholeIn(widget.name) && !isWholeIn(label?.name);
}

/** All that a query matches, the best first. */
export async function matchesOf(survey: Survey, { query, role, exact }: WidgetQuery): Promise<Ranked[]> {
  const roles = role === undefined ? undefined : rolesMeant(role);
  const widgets = survey.windows.flatMap((window) => window.all());
  if (isId(query)) return widgets.filter(({ id }) => id === query).map((widget) => ({ widget, rank: 0 }));

  const words = plain(query);
  const isWhole = ({ name }: Accessible): boolean => plain(name) === words;
  const named = widgets.filter(exact ? isWhole : ({ name }) => plain(name).includes(words));
  const labels = await labelledBy(named.filter(isLabel));
  const matches: Match[] = [...new Set([...labels.keys(), ...named])]
    .filter((widget) => (roles ? roles.includes(widget.role) : !isEcho(widget)))
    .map((widget) => ({ widget, label: labels.get(widget) }));

  const rankOf = ({ widget, label }: Match): number => {
    const flaws = [
      !isWhole(widget) && !(label && isWhole(label)),
      widget.hidden,
      survey.blocker(widget) !== undefined,
      !CONTROLS.includes(widget.role),
      !widget.window.top_level?.active,
      widget.inClosedMenu,
      LABELS.includes(widget.role),
    ];
    return flaws.reduce((rank, flaw) => 2 * rank + Number(flaw), 0);
  };
  return matches.map((match) => ({ ...match, rank: rankOf(match) })).sort((a, b) => a.rank - b.rank);
}

/** Whether it only repeats a control. The text on a button is a widget too, and so are a menu's list and the field inside a spin button. */
export function isEcho({ name, role, ancestors, children }: Accessible): boolean {
  // GTK 4's menu button is only a shell around the button that acts.
  if (
    children.some((child) => child.name === name && child.role === 'toggle button' && BUTTONS.includes(role))
  )
    return true;
  const control = ancestors.find((each) => each.name !== '' || CONTROLS.includes(each.role));
  if (control?.name !== name || !control.parent) return false;
  return LABELS.includes(role) || role === 'popup menu' || (role === 'text' && FIELDS.includes(control.role));
}
