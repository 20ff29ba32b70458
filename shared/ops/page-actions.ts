import { z } from 'zod';
import { atMost, op } from './op.ts';
import { pageReadingOps } from './page-reading.ts';
import { ElementResult, Query, tab } from './page-shapes.ts';
import { Button, motion } from './screen.ts';
import { NAVIGATION_WITHIN_MS } from './tabs.ts';

const query = Query.min(1);
const button = Button.default('left');

const afterwards = {
  tab,
  settle_ms: atMost(30_000).default(0).describe('Afterwards, wait until the page has been quiet this long.'),
};

const aiming = {
  exact: z.boolean().default(false).describe('No partial text.'),
  within_ms: atMost(60_000).default(5000).describe('How long to wait for the element to be ready.'),
  ...afterwards,
};

function action<Shape extends z.ZodRawShape>(summary: string, shape: Shape) {
  return op({
    summary,
    target: 'screen',
    effect: 'page',
    input: z.strictObject(shape),
    output: ElementResult,
    within_ms(input) {
      const { within_ms = 0, settle_ms = 0 }: { within_ms?: number; settle_ms?: number } = Object(input);
      return 2 * within_ms + settle_ms + NAVIGATION_WITHIN_MS;
    },
  });
}

export const pageActionOps = {
  click_element: action('Click an element.', {
    query,
    button,
    double: z.boolean().default(false),
    new_tab: z.boolean().default(false).describe('Open a link in a new tab, and bring that to the front.'),
    ...motion,
    ...aiming,
  }),
  hover: action('Move the pointer over an element.', { query, ...motion, ...aiming }),
  drag_element: action('Drag one element onto another.', {
    from: query,
    to: query,
    button,
    ...motion,
    ...aiming,
  }),
  fill: action("Replace a field's value, and read it back.", {
    query,
    text: z.string().max(1_000_000),
    ...aiming,
  }),
  focus: action('Give an element the keyboard, with no click.', { query, ...aiming }),
  check: action('Set or clear a checkbox, a radio button or a switch.', {
    query,
    on: z.boolean(),
    ...aiming,
  }),
  list_options: action("List a dropdown's options.", { query, ...aiming }),
  choose: action("Make these options a dropdown's whole selection.", {
    query,
    options: z.array(z.string().max(4096)).max(1000).default([]).describe('By text or value.'),
    drop: z.boolean().default(false).describe('Unselect them instead; with none named, all.'),
    ...aiming,
  }),
  upload: action('Give files of the box to a file input, or to a button that asks for some.', {
    query,
    paths: z.array(z.string().min(1).max(4096)).min(1, 'must name a file').max(1000),
    ...aiming,
  }),
  highlight: action('Draw a frame around an element.', {
    query,
    ms: atMost(60_000).default(3000),
    ...aiming,
  }),
  history: action('Go back, go forward or reload.', {
    go: z.enum(['back', 'forward', 'reload']),
    ...afterwards,
  }),
  scroll_page: action('Scroll the page, or the area that holds an element.', {
    query: query.optional(),
    to: z.enum(['by', 'top', 'bottom']).default('by'),
    dx: z.int().default(0).describe('Pixels.'),
    dy: z.int().default(0).describe('Pixels.'),
    ...aiming,
  }),
};

const all = { ...pageActionOps, wait_for: pageReadingOps.wait_for };

/** The operation behind each `op` of an ElementOp. */
export const ELEMENT_OPS = {
  click: 'click_element',
  hover: 'hover',
  drag: 'drag_element',
  fill: 'fill',
  focus: 'focus',
  check: 'check',
  options: 'list_options',
  choose: 'choose',
  upload: 'upload',
  highlight: 'highlight',
  history: 'history',
  scroll: 'scroll_page',
  wait_for: 'wait_for',
} as const;

function member<Name extends keyof typeof ELEMENT_OPS>(name: Name) {
  type Shape = (typeof all)[(typeof ELEMENT_OPS)[Name]]['input']['shape'];
  return z.strictObject({ op: z.literal(name), ...(all[ELEMENT_OPS[name]].input.shape as Shape) });
}

/** Any of these operations as one value, which is how REST and batches carry them. */
export const ElementOp = z.discriminatedUnion('op', [
  member('click'),
  member('hover'),
  member('drag'),
  member('fill'),
  member('focus'),
  member('check'),
  member('options'),
  member('choose'),
  member('upload'),
  member('highlight'),
  member('history'),
  member('scroll'),
  member('wait_for'),
]);
export type ElementOp = z.input<typeof ElementOp>;
