import type { Deadline } from '../../shared/deadline.ts';
import { Accessible, COORDINATES, type Facts } from './accessible.ts';
import type { Application } from './application.ts';
import { NOTHING, type Reference } from './connection.ts';
import { MENU_ITEMS, roleOf } from './vocabulary.ts';

export const MAX_WIDGETS = 10_000;
/** Of more children than this, as a long list or a sheet has, only those around the middle of the view are walked. */
export const MAX_CHILDREN = 400;
const MAX_LEVELS = 100;
const CACHE = '/org/a11y/atspi/cache';

type Item = [
  self: Reference,
  application: Reference,
  parent: Reference,
  index: number,
  child_count: number,
  interfaces: string[],
  name: string,
  role: number,
  description: string,
  states: number[],
];

interface Entry extends Facts {
  child_count: number;
}

/** One look at all of an application. It takes what it can from one bulk reply, and asks for the rest in parallel. */
export class Walk {
  /** It stopped at `MAX_WIDGETS`. */
  cut = false;
  readonly #seen = new Set<string>();
  readonly #listed = new Map<string, Item>();
  readonly #listed_children = new Map<string, Item[]>();

  constructor(
    private readonly app: Application,
    private readonly deadline: Deadline,
  ) {}

  async windows(): Promise<Accessible[]> {
    const { app } = this;
    await app.toolkit();
    const [items = [], windows = []] = await Promise.all([
      // GTK 4's list would hide children: it counts only those that have been asked for.
      app.uses('gtk4') ? [] : app.ask<Item[]>(CACHE, ['org.a11y.atspi.Cache.GetItems']),
      app.ask<Reference[]>(app.root[1], ['org.a11y.atspi.Accessible.GetChildren']),
    ]);
    // An older form of the reply has a list of children in the place of the two numbers.
    for (const item of items.filter((each) => typeof each[3] === 'number')) {
      const [[, path], , [, parent]] = item;
      this.#listed.set(path, item);
      const siblings = this.#listed_children.get(parent);
      if (siblings) siblings.push(item);
      else this.#listed_children.set(parent, [item]);
    }
    return this.#visit(windows, undefined, 0);
  }

  async #visit(
    references: Reference[],
    parent: Accessible | undefined,
    level: number,
  ): Promise<Accessible[]> {
    this.deadline.check();
    const visits = references.map(async ([owner, path]) => {
      if (owner !== this.app.root[0] || path === NOTHING || this.#seen.has(path)) return undefined;
      this.cut ||= this.#seen.size >= MAX_WIDGETS;
      if (this.cut) return undefined;
      this.#seen.add(path);
      const entry = this.#fromList(path) ?? (await this.#fromApplication(path));
      if (!entry) return undefined;
      const widget = new Accessible(this.app, path, parent, entry);
      if (this.app.uses('gtk4') && MENU_ITEMS.includes(widget.role)) widget.name ||= await captionOf(widget);
      if (entry.child_count !== 0 && level < MAX_LEVELS)
        widget.children = await this.#visit(await this.#childrenOf(widget, entry), widget, level + 1);
      return widget;
    });
    return (await Promise.all(visits)).filter((widget) => widget !== undefined);
  }

  #fromList(path: string): Entry | undefined {
    const item = this.#listed.get(path);
    if (!item) return undefined;
    const [, , , , child_count, , name, role, , states] = item;
    return { role: roleOf(role), name, states, child_count };
  }

  async #fromApplication(path: string): Promise<Entry | undefined> {
    const { app } = this;
    const [role, states, name = '', child_count = 0] = await Promise.all([
      app.ask<number>(path, ['org.a11y.atspi.Accessible.GetRole']),
      app.ask<number[]>(path, ['org.a11y.atspi.Accessible.GetState']),
      app.property<string>(path, 'Accessible.Name'),
      app.property<number>(path, 'Accessible.ChildCount'),
    ]);
    return role === undefined || !states ? undefined : { role: roleOf(role), name, states, child_count };
  }

  async #childrenOf(widget: Accessible, { child_count }: Entry): Promise<Reference[]> {
    // The bulk reply lacks a list's rows, and does not count them.
    const listed = this.#listed_children.get(widget.path);
    if (listed?.length === child_count) return listed.sort((a, b) => a[3] - b[3]).map(([self]) => self);
    const count =
      child_count < 0 ? ((await widget.property<number>('Accessible.ChildCount')) ?? 0) : child_count;
    if (count <= 0) return [];
    if (count <= MAX_CHILDREN) return (await widget.ask<Reference[]>('Accessible.GetChildren')) ?? [];
    widget.crowd = count;
    const first = Math.max(0, Math.min((await middleIndex(widget)) - MAX_CHILDREN / 2, count - MAX_CHILDREN));
    const children = Array.from({ length: MAX_CHILDREN }, (_, index) =>
      widget.ask<Reference>('Accessible.GetChildAtIndex', 'i', first + index),
    );
    return (await Promise.all(children)).filter((child) => child !== undefined);
  }
}

/** The index of the child that shows in the middle of a widget. */
async function middleIndex(widget: Accessible): Promise<number> {
  const area = await widget.extents();
  if (!area) return 0;
  const point = [area.at.x + (area.width >> 1), area.at.y + (area.height >> 1)];
  const child = await widget.ask<Reference>(
    'Component.GetAccessibleAtPoint',
    'iiu',
    ...point,
    COORDINATES.window,
  );
  if (!child || child[1] === NOTHING || child[1] === widget.path) return 0;
  return (await widget.app.ask<number>(child[1], ['org.a11y.atspi.Accessible.GetIndexInParent'])) ?? 0;
}

/** GTK 4 leaves a menu's items nameless, and ties each to a label that is in no tree. */
async function captionOf(item: Accessible): Promise<string> {
  const [label] = await item.related('labelled_by');
  return (label && (await item.app.ask<string>(label, ['org.a11y.atspi.Text.GetText', 'ii', 0, -1]))) ?? '';
}
