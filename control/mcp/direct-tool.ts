import { z } from 'zod';
import { stepFor } from '../../shared/batch-steps.ts';
import { HolmError } from '../../shared/errors.ts';
import { Action } from '../../shared/ops/batch.ts';
import type { Input } from '../../shared/ops/table.ts';
import { parse } from '../../shared/parse.ts';
import { describeError, describeFrame, describeOut, MAX_IMAGE_SIDE } from './describe.ts';
import { FRAME, ownArgs } from './framed.ts';
import { type Args, type Context, type Part, type Reply, step, type Tool, tool } from './tool.ts';

export const tab = z.string().optional().describe('Id or label. Default: front.');

/** The longest that the frame after an action on an element waits for the screen to settle. */
export const ELEMENT_SETTLE_WITHIN_MS = 600;

interface Declaration<Shape extends z.ZodRawShape> extends Pick<Tool, 'name' | 'description' | 'hint'> {
  input: Shape;
  action(args: Args<Shape>): Action;
  /** With this, the tool answers with the screen too, which it gives this long to settle. */
  settle_within_ms?: number;
  /** For a tool that only sometimes does. */
  showsScreen?(args: Args<Shape>): boolean;
}

/**
 * A tool that is declared as its step. Alone, it calls that step's operation and not a batch: a batch
 * holds the screen, so one slow page would keep other tabs waiting, and the answer to its own dialog too.
 */
export function directTool<Shape extends z.ZodRawShape>(declared: Declaration<Shape>): Tool {
  const { name, description, hint, settle_within_ms, showsScreen = () => true } = declared;
  const input: z.ZodRawShape = { ...declared.input, ...(settle_within_ms === undefined ? {} : FRAME) };
  const own = ownArgs<Shape>;
  return {
    ...tool({
      name,
      description,
      hint,
      target: 'screen',
      input,
      async run(context, args) {
        const reply = await perform(context, declared.action(own(args)), args.urls === true, name);
        const { screenshot = 'never', have_frame } = args as Partial<Args<typeof FRAME>>;
        if (screenshot === 'never' || !showsScreen(own(args))) return reply;
        const have = screenshot === 'auto' ? have_frame : undefined;
        return {
          ...reply,
          parts: [...reply.parts, ...(await screenAfter(reply, context, { have, settle_within_ms }))],
        };
      },
    }),
    step: step({ name, input, action: (args) => declared.action(own(args)), settle_within_ms }),
  };
}

async function perform(context: Context, action: Action, urls: boolean, tool_name: string): Promise<Reply> {
  const checked = parse(Action, action, `arguments for ${tool_name}`);
  if (checked.type === 'wait') throw new HolmError('internal', 'A pause is no operation.');
  const { name, input, out } = stepFor(checked);
  try {
    const result = await context.call(name, input as Input<typeof name>);
    return {
      parts: out ? describeOut(out(result), { action, urls, boundaries: context.boundaries }) : ['ok'],
    };
  } catch (thrown) {
    return { parts: [describeError(HolmError.from(thrown).toJSON())], failed: true };
  }
}

/** A look that fails does not undo the action, so it must not pass for the action's failure. */
async function screenAfter({ failed }: Reply, context: Context, shot: Input<'screenshot'>): Promise<Part[]> {
  try {
    return describeFrame(await context.call('screenshot', { ...shot, max_side: MAX_IMAGE_SIDE }));
  } catch (thrown) {
    return failed ? [] : [`That was done, but there is no frame. ${HolmError.from(thrown).toJSON().message}`];
  }
}
