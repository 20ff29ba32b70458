import type { Output, Parsed } from '../../shared/ops/table.ts';
import type { WidgetQuery } from '../../shared/ops/widgets.ts';
import type { Accessible } from './accessible.ts';
import { describe } from './describe.ts';
import { isLabel, labelledBy } from './labels.ts';
import { isEcho, matchesOf, type Ranked } from './match.ts';
import { type Scene, Survey } from './survey.ts';

const MAX_TREE_WIDGETS = 500;
/** With no name, these only arrange or adorn other widgets. */
const SCAFFOLDING =
  `filler, panel, grouping, section, viewport, scroll pane, split pane, layered pane, root pane,
  scroll bar, separator, label, icon, image, unknown, redundant object`.split(/,\s+/);

/** Looks for a query, and once more if a program that was still starting may have it. */
export async function search(
  scene: Scene,
  query: WidgetQuery,
): Promise<{ survey: Survey; matches: Ranked[] }> {
  const survey = await Survey.take(scene, query.app);
  const matches = await scene.deadline.race(matchesOf(survey, query));
  if (await survey.awaitLatecomers({ all: matches.length === 0 })) return search(scene, query);
  return { survey, matches };
}

export async function find(
  scene: Scene,
  { node, limit }: Parsed<'find_widgets'>,
): Promise<Output<'find_widgets'>> {
  const { survey, matches } = await search(scene, node);
  const found = matches.length > 0;
  if (!found) survey.requireWhole();
  const nodes = await Promise.all(
    matches.slice(0, limit).map((match) => describe(match, scene.desktop.size)),
  );
  const notes = survey.notes({ found });
  if (matches.length > limit) notes.unshift(`These are the best ${limit} of ${matches.length} matches.`);
  return notes.length > 0 ? { nodes, notes } : { nodes };
}

export async function tree(scene: Scene, input: Parsed<'widget_tree'>): Promise<Output<'widget_tree'>> {
  const survey = await Survey.take(scene, input.app);
  if (await survey.awaitLatecomers({ all: true })) return tree(scene, input);
  if (survey.windows.length === 0) survey.requireWhole();
  const all = survey.windows.flatMap((window) => outline(window, 0));
  const shallow = all.filter(({ depth }) => depth <= input.depth);
  const listed = shallow.slice(0, MAX_TREE_WIDGETS);
  const labels = await labelledBy(listed.map(({ widget }) => widget).filter(isLabel));
  const nodes = await Promise.all(
    listed.map(async ({ widget, depth }) => ({
      ...(await describe({ widget, label: labels.get(widget) }, scene.desktop.size)),
      depth,
    })),
  );
  const notes = survey.notes({ found: true });
  if (all.length > shallow.length)
    notes.unshift(
      `Widgets that lie deeper than ${input.depth} levels are left out: ${all.length - shallow.length}.`,
    );
  if (shallow.length > listed.length)
    notes.unshift(
      `These are the first ${listed.length} of ${shallow.length} widgets. Name an app, or use find.`,
    );
  return notes.length > 0 ? { nodes, notes } : { nodes };
}

function outline(widget: Accessible, depth: number): { widget: Accessible; depth: number }[] {
  if (widget.hidden || widget.inClosedMenu) return [];
  const idle = widget.name === '' && SCAFFOLDING.includes(widget.role);
  if (widget.parent && (idle || isEcho(widget)))
    return widget.role === 'scroll bar' ? [] : widget.children.flatMap((child) => outline(child, depth));
  return [{ widget, depth }, ...widget.children.flatMap((child) => outline(child, depth + 1))];
}
