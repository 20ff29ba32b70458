import { createHash } from 'node:crypto';
import type { Rect } from '../../shared/ops/screen.ts';
import type { TopLevel } from '../desktop/display.ts';
import type { Application } from './application.ts';
import type { Reference, Request } from './connection.ts';
import { hasState, MENU_ITEMS, RELATIONS, type State } from './vocabulary.ts';

export const COORDINATES = { screen: 0, window: 1 };
/** GTK 3 gives the least 32-bit number as the place of what it does not draw. */
const NOWHERE = -(2 ** 30);
const MAX_ACTIONS = 8;

/** What a walk learns of every widget. */
export interface Facts {
  role: string;
  name: string;
  states: number[];
}

/** A widget as one walk saw it. Whatever else is asked of it is asked once. */
export class Accessible {
  readonly role: string;
  name: string;
  children: Accessible[] = [];
  /** How many children it has, where that is too many to walk. */
  crowd: number | undefined;
  /** For a child of the application: its window on the display. A menu or a tip has none. */
  top_level: TopLevel | undefined;
  #states: number[];
  readonly #asked = new Map<string, Promise<unknown>>();

  constructor(
    readonly app: Application,
    readonly path: string,
    readonly parent: Accessible | undefined,
    facts: Facts,
  ) {
    this.role = facts.role;
    this.name = facts.name.trim();
    this.#states = facts.states;
  }

  /** It follows from what the widget is, so it outlives the agent and never comes to mean another. */
  get id(): string {
    const identity = `${this.app.pid} ${this.app.root[0]} ${this.path}`;
    return `@w${createHash('sha256').update(identity).digest('hex').slice(0, 8)}`;
  }

  get window(): Accessible {
    return this.parent?.window ?? this;
  }

  /** The nearest first. */
  get ancestors(): Accessible[] {
    return this.parent ? [this.parent, ...this.parent.ancestors] : [];
  }

  /** Itself and all below it, each before its children. */
  all(into: Accessible[] = []): Accessible[] {
    into.push(this);
    for (const child of this.children) child.all(into);
    return into;
  }

  is(state: State): boolean {
    return hasState(this.#states, state);
  }

  get disabled(): boolean {
    return !this.is('sensitive') && !this.is('enabled');
  }

  /** What opens the menu or the list that it is in. */
  get popup(): Accessible | undefined {
    const { role, parent } = this;
    if (!parent) return undefined;
    const floats = role === 'popup menu' || (MENU_ITEMS.includes(role) && parent.role !== 'menu bar');
    return floats || (parent.role === 'combo box' && role === 'list') ? parent : parent.popup;
  }

  get inClosedMenu(): boolean {
    return !this.is('showing') && this.popup !== undefined;
  }

  /** No scrolling and no menu would bring it into view. */
  get hidden(): boolean {
    const { parent } = this;
    if (parent?.role === 'page tab' && !parent.is('selected') && !this.is('showing')) return true;
    // Qt calls all of a closed menu invisible, and disables the items that really are.
    const closed = [...MENU_ITEMS, 'popup menu'].includes(this.role) && parent && !this.disabled;
    if (!this.is('visible') && !(closed && this.app.uses('qt'))) return true;
    return parent?.hidden ?? false;
  }

  /** Forgets what it was told, and says whether the widget is still there. */
  async refresh(): Promise<boolean> {
    const [states, name = this.name] = await Promise.all([
      this.ask<number[]>('Accessible.GetState'),
      this.property<string>('Accessible.Name'),
    ]);
    if (!states?.some(Boolean) || hasState(states, 'defunct')) return false;
    this.#asked.clear();
    this.#states = states;
    this.name = name.trim() || this.name;
    return true;
  }

  /** `method` is an AT-SPI interface and one of its methods. */
  ask<Reply>(...[method, ...rest]: Request): Promise<Reply | undefined> {
    return this.app.ask(this.path, [`org.a11y.atspi.${method}`, ...rest]);
  }

  command(...[method, ...rest]: Request): Promise<boolean | undefined> {
    return this.app.command(this.path, [`org.a11y.atspi.${method}`, ...rest]);
  }

  property<Value>(name: string): Promise<Value | undefined> {
    return this.app.property(this.path, name);
  }

  async offers(kind: 'Action' | 'EditableText' | 'Selection' | 'Text' | 'Value'): Promise<boolean> {
    const kinds = await this.#once<string[]>('Accessible.GetInterfaces');
    return kinds?.includes(`org.a11y.atspi.${kind}`) ?? false;
  }

  /** In the toolkit's own words and order. */
  async actions(): Promise<string[]> {
    if (!(await this.offers('Action'))) return [];
    // The names in this list are translated.
    const count = Math.min((await this.#once<unknown[]>('Action.GetActions'))?.length ?? 0, MAX_ACTIONS);
    const names = Array.from({ length: count }, (_, index) =>
      this.#once<string>('Action.GetName', 'i', index),
    );
    return (await Promise.all(names)).map((name) => name ?? '');
  }

  /** The paths of the widgets that it has this relation to. */
  async related(relation: keyof typeof RELATIONS): Promise<string[]> {
    const relations = await this.#once<[number, Reference[]][]>('Accessible.GetRelationSet');
    const targets = relations?.flatMap(([kind, each]) => (kind === RELATIONS[relation] ? each : []));
    return targets?.map(([, path]) => path) ?? [];
  }

  /** Where the toolkit says that it is. */
  async extents(within: keyof typeof COORDINATES = 'window'): Promise<Rect | undefined> {
    const extents = await this.#once<number[]>('Component.GetExtents', 'u', COORDINATES[within]);
    const [x = 0, y = 0, width = 0, height = 0] = extents ?? [];
    return width > 0 && height > 0 && Math.min(x, y) > NOWHERE ? { at: { x, y }, width, height } : undefined;
  }

  #once<Reply>(...request: Request): Promise<Reply | undefined> {
    const key = request.join();
    if (!this.#asked.has(key)) this.#asked.set(key, this.ask(...request));
    return this.#asked.get(key) as Promise<Reply | undefined>;
  }
}
