import { z } from 'zod';
import { whole } from './op.ts';
import { Point } from './screen.ts';

// What the browser's operations share.

export const tab = z.string().min(1).max(40).optional().describe('An id or a label. Default: the front tab.');

export const Query = z
  .string()
  .max(4096)
  .describe('A reference such as @e12, text, a name, an id, a placeholder or a CSS selector.');

export const Role = z.enum([
  'button',
  'link',
  'textbox',
  'checkbox',
  'radio',
  'combobox',
  'option',
  'heading',
  'image',
  'tab',
  'dialog',
]);
export type Role = z.output<typeof Role>;

export const Tab = z.object({
  id: z.string(),
  title: z.string(),
  url: z.string(),
  visible: z.boolean().describe('Whether it is the front tab.'),
  label: z.string().optional(),
  group: z.string().optional(),
  dialog: z.string().optional().describe('The text of a dialog that it has open.'),
});
export type Tab = z.output<typeof Tab>;

export const Element = z.object({
  text: z.string(),
  tag: z.string(),
  kind: z.string().optional().describe('The type attribute.'),
  role: z.string().optional(),
  label: z.string().optional().describe('The accessible name.'),
  value: z.string().optional(),
  href: z.string().optional(),
  states: z.array(z.string()).optional(),
  selector: z.string().optional().describe('A query that matches this element alone.'),
  ref: z.string().optional().describe('Query it with an @ in front.'),
  visible: z.boolean(),
  enabled: z.boolean(),
  at: Point.optional().describe("The centre, in the viewport's pixels. Absent out of view."),
  width: whole,
  height: whole,
});
export type Element = z.output<typeof Element>;

export const Changes = z.object({
  first: z.boolean().describe('There was no earlier snapshot to compare with.'),
  added: z.array(Element),
  changed: z.array(Element),
  gone: z.array(Element),
  same: whole,
  more: whole.optional().describe('Changes that are left out.'),
});
export type Changes = z.output<typeof Changes>;

export const Download = z.object({
  id: z.string(),
  name: z.string(),
  url: z.string(),
  state: z.enum(['in_progress', 'completed', 'failed']),
  bytes: whole,
  total_bytes: whole.optional(),
  path: z.string().optional().describe('Where the file is in the box, once it is complete.'),
});
export type Download = z.output<typeof Download>;

/** What any call on a page may have met on its way. */
export const asides = {
  alerts: z.array(z.string()).optional().describe('Texts of alerts that were accepted.'),
  notes: z.array(z.string()).optional().describe('What else the caller should know, in sentences.'),
};

/** What an action found, and what followed from it. */
export const ElementResult = z.object({
  element: Element.optional().describe('As the action left it.'),
  url: z.string().optional(),
  navigated: z.boolean().describe('The URL differs afterwards.'),
  changed: z.boolean().optional().describe('The document changed.'),
  matched: z.string().optional().describe('The query that ended a wait.'),
  options: z.array(z.string()).optional(),
  selected: z.array(z.string()).optional(),
  at: Point.optional().describe('The new scroll offset.'),
  delta: Changes.optional(),
  tab: Tab.optional().describe('A tab that it opened.'),
  downloads: z.array(Download).optional().describe('Downloads that it started.'),
  ...asides,
});
export type ElementResult = z.output<typeof ElementResult>;
