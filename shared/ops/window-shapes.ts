import { z } from 'zod';
import { whole } from './op.ts';

export const WindowId = z.string().min(1).max(40).describe("A window's id, from the list of windows.");

/** Its place and size are those of its contents, without the title bar around them. */
export const Window = z.object({
  id: z.string(),
  title: z.string(),
  class: z.string(),
  at: z.object({ x: z.int(), y: z.int() }).describe('The top-left corner of its contents.'),
  width: whole,
  height: whole,
  active: z.boolean().describe('It gets the keys.'),
  state: z.enum(['normal', 'maximised', 'minimised', 'fullscreen']),
});
export type Window = z.output<typeof Window>;

export const windowChanges = {
  windows_opened: z.array(Window).optional().describe('Since the last frame.'),
  windows_closed: z.array(Window).optional(),
};
export type WindowChanges = z.output<z.ZodObject<typeof windowChanges>>;
