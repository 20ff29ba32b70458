import { z } from 'zod';
import { atMost, op, whole } from './op.ts';

const MAX_VALUE_CHARS = 1_000_000;

const app = z.string().min(1).max(200).optional().describe("A window's class, or part of it, or its id.");

export const WidgetQuery = z.strictObject({
  query: z.string().trim().min(1).max(1000).describe("A widget's name, its label or its id."),
  role: z.string().min(1).max(40).optional().describe('Such as button or text.'),
  exact: z.boolean().optional().describe('The whole name, and not part of it.'),
  app,
});
export type WidgetQuery = z.output<typeof WidgetQuery>;

export const Widget = z.object({
  id: z.string().describe('A query for this widget alone, for as long as it exists.'),
  app: z.string(),
  role: z.string(),
  name: z.string(),
  labelled: z.string().optional().describe('The label that stands for it.'),
  value: z.string().optional().describe('Masked for a password.'),
  actions: z.array(z.string()),
  states: z.array(z.string()),
  at: z
    .object({ x: z.int(), y: z.int() })
    .optional()
    .describe('The centre of what shows of it, in screen pixels. Absent when it is not drawn.'),
  width: whole,
  height: whole,
  depth: whole.optional().describe('In a tree. A window has 0.'),
});
export type Widget = z.output<typeof Widget>;

export const Widgets = z.object({
  nodes: z.array(Widget),
  notes: z.array(z.string()).optional().describe('What is left out, and why.'),
});

export const WidgetOutcome = z.object({
  node: Widget.describe('As it is afterwards, or as it was if it has gone.'),
  action: z.string().optional(),
});

const OneWidget = z.strictObject({ node: WidgetQuery });

export const widgetOps = {
  widget_tree: op({
    summary: "List native applications' widgets, each before its children.",
    target: 'screen',
    effect: 'look',
    feature: 'accessibility',
    input: z.strictObject({ app, depth: atMost(100).default(4) }),
    output: Widgets,
  }),
  find_widgets: op({
    summary: 'Find native widgets by their names or labels, the best first.',
    target: 'screen',
    effect: 'look',
    feature: 'accessibility',
    input: OneWidget.extend({ limit: atMost(50).min(1).default(20) }),
    output: Widgets,
  }),
  press_widget: op({
    summary: "Run a widget's action, with no pointer event.",
    target: 'screen',
    effect: 'input',
    feature: 'accessibility',
    input: OneWidget.extend({ action: z.string().min(1).max(200).optional() }),
    output: WidgetOutcome,
  }),
  fill_widget: op({
    summary: "Set a widget's value, and read it back.",
    target: 'screen',
    effect: 'input',
    feature: 'accessibility',
    input: OneWidget.extend({
      value: z
        .string()
        .max(MAX_VALUE_CHARS)
        // D-Bus hangs up on a string with either.
        .refine((text) => text.isWellFormed() && !text.includes('\0'), 'must be Unicode text without NUL'),
    }),
    output: WidgetOutcome,
  }),
  focus_widget: op({
    summary: 'Give a widget the keyboard focus, and bring its window to the front.',
    target: 'screen',
    effect: 'input',
    feature: 'accessibility',
    input: OneWidget,
    output: WidgetOutcome,
  }),
};

export const NODE_OPS = {
  tree: 'widget_tree',
  find: 'find_widgets',
  invoke: 'press_widget',
  set: 'fill_widget',
  focus: 'focus_widget',
} as const;

/** Any of these operations as one value, which is how REST and batches carry them. */
export const NodeOp = z.discriminatedUnion('op', [
  widgetOps.widget_tree.input.extend({ op: z.literal('tree') }),
  widgetOps.find_widgets.input.extend({ op: z.literal('find') }),
  widgetOps.press_widget.input.extend({ op: z.literal('invoke') }),
  widgetOps.fill_widget.input.extend({ op: z.literal('set') }),
  widgetOps.focus_widget.input.extend({ op: z.literal('focus') }),
]);

export const NodeResult = z.union([Widgets, WidgetOutcome]);
export type NodeResult = z.output<typeof NodeResult>;
