import type { Point } from '../../shared/ops/screen.ts';
import type { Widget } from '../../shared/ops/widgets.ts';
import type { ElementMark } from '../browser/page-api.ts';
import { Refs } from '../browser/refs.ts';
import type { Session } from '../screens/session.ts';
import { isId } from '../widgets/match.ts';

/** Where in a call's input a name stands. */
export type Field = (string | number)[];

/** How to find, in another box, what a reference or an id stood for in this one. */
export type Landmark = { field: Field } & (
  | { is: 'tab' | 'group'; index: number }
  | { is: 'window'; app: string; title: string }
  | { is: 'download' }
  | { is: 'element'; mark: ElementMark }
  | { is: 'widget'; app: string; role: string; name: string; labelled?: string; at?: Point }
);

type Input = Record<string, unknown> & { or?: string[]; node?: { query: string; app?: string } };

const QUERY_FIELDS = ['query', 'from', 'to', 'scope'];

/**
 * Call it just before a step. The page is asked now, and the step need not wait for its answer. `landmarks` gives
 * undefined if the page could not say.
 */
export async function landmarksOf(
  input: Input,
  { browser, desktop }: Session,
): Promise<{ landmarks: Promise<Landmark[] | undefined> }> {
  const known: Landmark[] = [];
  const place = (is: 'tab' | 'group', ids: string[], name: unknown): void => {
    const index = typeof name === 'string' ? ids.indexOf(is === 'tab' ? name.toUpperCase() : name) : -1;
    if (index >= 0) known.push({ field: [is], is, index });
  };
  place(
    'tab',
    browser.tabs.all.map(({ id }) => id),
    input.tab,
  );
  place('group', browser.groups, input.group);
  if (
    input.download !== undefined &&
    browser.downloads.list().downloads.some(({ id }) => id === input.download)
  )
    known.push({ field: ['download'], is: 'download' });

  const [field, id] = input.node?.app ? [['node', 'app'], input.node.app] : [['window'], input.window];
  const window =
    id === undefined ? undefined : (await desktop.top_levels.list()).find((each) => each.id === id);
  if (window) known.push({ field, is: 'window', app: window.classes.at(-1) ?? '', title: window.title });

  const queries: [Field, unknown][] = [
    ...QUERY_FIELDS.map((name): [Field, unknown] => [[name], input[name]]),
    ...(input.or ?? []).map((query, index): [Field, unknown] => [['or', index], query]),
  ];
  const asked = queries.flatMap(([field, query]) => {
    const number = typeof query === 'string' ? Refs.numberIn(query) : undefined;
    if (number === undefined) return [];
    const handle = browser.refs.peek(number);
    const mark = handle?.document.call('markOf', handle.id).catch(() => null) ?? Promise.resolve(null);
    return [mark.then((found): Landmark | null => found && { field, is: 'element', mark: found })];
  });
  const landmarks = Promise.all(asked).then((elements) =>
    elements.every((each) => each !== null) ? [...known, ...elements] : undefined,
  );
  return { landmarks };
}

/** A widget is known only once the step has found it. */
export function widgetLandmarks({ node }: Input, widget: Widget | undefined): Landmark[] {
  if (!node || !widget || !isId(node.query)) return [];
  const { app, role, name, labelled, at } = widget;
  return [{ field: ['node', 'query'], is: 'widget', app, role, name, labelled, at }];
}
