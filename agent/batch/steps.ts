import type { z } from 'zod';
import type { Action, Out } from '../../shared/ops/batch.ts';
import type { AgentOpName, Output, Parsed } from '../../shared/ops/table.ts';

/** An action as the operation that it stands for. */
export interface Step {
  name: AgentOpName;
  input: unknown;
  /** What the step read, for a step that reads. */
  out?(result: unknown): Out;
}

function step<Name extends AgentOpName>(
  name: Name,
  input: Parsed<Name>,
  out?: (result: Output<Name>) => Out,
): Step {
  return { name, input, out };
}

export function stepFor(action: Exclude<z.output<typeof Action>, { type: 'wait' }>): Step {
  switch (action.type) {
    case 'capture':
      return step('screenshot', action.what, (saw) => ({ is: 'frame', saw }));
    case 'cursor':
      return step('cursor', {}, (saw) => ({ is: 'at', saw }));
    case 'clipboard': {
      const { text, selection } = action;
      if (text !== undefined) return step('set_clipboard', { text, selection });
      return step('get_clipboard', { selection }, (saw) => ({ is: 'clipboard', saw }));
    }
    case 'exec':
      return step('exec', action.what, (saw) => ({ is: 'ran', saw }));
    case 'read_file':
      return step('read_file', { path: action.path }, (saw) => ({ is: 'file', saw }));
    case 'write_file': {
      const { contents_base64, ...file } = action.what;
      return step('write_file', { ...file, contents: Buffer.from(contents_base64, 'base64') });
    }
    case 'list_files':
      return step('list_files', { path: action.path }, (saw) => ({ is: 'listing', saw }));
    case 'grep':
      return step('grep', action.what, (saw) => ({ is: 'found', saw }));
    case 'glob':
      return step('glob', action.what, (saw) => ({ is: 'globbed', saw }));
    default: {
      const { type, ...input } = action;
      return { name: type, input };
    }
  }
}
