import type { Rect } from '../../shared/ops/screen.ts';
import type { Accessible } from './accessible.ts';
import { BUTTONS, FIELDS, LABELS, MENU_ITEMS } from './vocabulary.ts';

const REACH_PX = 220;
/** Neighbours may overlap by a border. */
const SLACK_PX = 4;
const CONTROLS = [...BUTTONS, ...FIELDS, ...MENU_ITEMS, 'page tab list'];

interface Placed {
  widget: Accessible;
  area: Rect;
}

/** A label that stands by itself, and is not the text on a control. */
export function isLabel({ role, name, parent }: Accessible): boolean {
  return LABELS.includes(role) && name !== '' && !CONTROLS.includes(parent?.role ?? '');
}

/** The widgets that these labels stand for, each with its label: by the application's word, or else by place. */
export async function labelledBy(labels: Accessible[]): Promise<Map<Accessible, Accessible>> {
  const windows = [...new Set(labels.map(({ window }) => window))];
  const forms = new Map(windows.map((window) => [window, new Form(window)]));
  const pairs = labels.map(async (label) => {
    const widgets = (await forms.get(label.window)?.widgetsFor(label)) ?? [];
    return widgets.map((widget) => [widget, label] as const);
  });
  return new Map((await Promise.all(pairs)).flat());
}

/** One window, as labels and fields. */
class Form {
  readonly #widgets: Accessible[];
  #layout: Promise<[labels: Placed[], fields: Placed[]]> | undefined;

  constructor(window: Accessible) {
    this.#widgets = window.all();
  }

  async widgetsFor(label: Accessible): Promise<Accessible[]> {
    const paths = await label.related('label_for');
    if (paths.length > 0) return this.#widgets.filter(({ path }) => paths.includes(path));
    const from = await label.extents();
    if (!from || label.hidden) return [];
    this.#layout ??= Promise.all([this.#placed(isLabel), this.#placed(needsLabel)]);
    const [labels, fields] = await this.#layout;
    const field = nearest(fields, ({ area }) => remoteness(from, area));
    // A heading above a field does not take it from the label beside it.
    if (!field || nearest(labels, ({ area }) => remoteness(area, field.area))?.widget !== label) return [];
    const own_labels = await field.widget.related('labelled_by');
    return own_labels.length === 0 || own_labels.includes(label.path) ? [field.widget] : [];
  }

  async #placed(is: (widget: Accessible) => boolean): Promise<Placed[]> {
    const chosen = this.#widgets.filter((widget) => is(widget) && !widget.hidden && !widget.inClosedMenu);
    const areas = await Promise.all(chosen.map((widget) => widget.extents()));
    return chosen.flatMap((widget, index) => (areas[index] ? { widget, area: areas[index] } : []));
  }
}

function needsLabel({ role, name }: Accessible): boolean {
  return FIELDS.includes(role) || (BUTTONS.includes(role) && name === '');
}

/** How far a field is from a label. Any place to its right is nearer than any below, and others are out of reach. */
function remoteness(label: Rect, field: Rect): number {
  const across = field.at.x - (label.at.x + label.width);
  const down = field.at.y - (label.at.y + label.height);
  const middle = label.at.y + label.height / 2;
  const in_row = middle >= field.at.y && middle <= field.at.y + field.height;
  const in_column = across < 0 && field.at.x + field.width > label.at.x;
  const reaches = (gap: number): boolean => gap >= -SLACK_PX && gap <= REACH_PX;
  if (in_row && reaches(across)) return across;
  return in_column && reaches(down) ? 2 * REACH_PX + down : Number.POSITIVE_INFINITY;
}

/** The first of the nearest, which of nested widgets is the outermost. */
function nearest(all: Placed[], measure: (each: Placed) => number): Placed | undefined {
  let [best, least]: [Placed | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const each of all) {
    const distance = measure(each);
    if (distance < least) [best, least] = [each, distance];
  }
  return best;
}
