import type { z } from 'zod';
import type { Action, Out } from './ops/batch.ts';
import { ELEMENT_OPS } from './ops/page-actions.ts';
import type { ElementResult } from './ops/page-shapes.ts';
import type { Recording } from './ops/recording.ts';
import type { Output, Parsed, RelayedOpName } from './ops/table.ts';
import { NODE_OPS, type NodeResult } from './ops/widgets.ts';
import type { Window } from './ops/window-shapes.ts';

/** An action as the operation that it stands for. */
export interface Step {
  name: RelayedOpName;
  input: unknown;
  /** What the step read, for a step that reads. */
  out?(result: unknown): Out;
}

function step<Name extends RelayedOpName>(
  name: Name,
  input: Parsed<Name>,
  out?: (result: Output<Name>) => Out,
): Step {
  return { name, input, out };
}

function outcome(saw: ElementResult): Out {
  return { is: 'outcome', saw };
}

function oneWindow(saw: Window | null): Out {
  return { is: 'window', saw };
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
    case 'record': {
      const { what } = action;
      const out = (saw: Recording): Out => ({ is: 'recording', saw });
      if (what.do === 'start') return step('start_recording', { fps: what.fps }, out);
      return step(what.do === 'stop' ? 'stop_recording' : 'recording_status', {}, out);
    }
    case 'windows':
      if (action.active) return step('active_window', {}, ({ active }) => oneWindow(active));
      return step('list_windows', {}, ({ windows }) => ({ is: 'windows', saw: windows }));
    case 'await_window':
      return step('wait_window', action.what, oneWindow);
    case 'on_window': {
      const { window, what } = action;
      if (what.do === 'arrange') return step('arrange_window', { window, how: what.how }, oneWindow);
      if (what.do === 'focus') return step('focus_window', { window }, oneWindow);
      return step('close_window', { window }, ({ active }) => oneWindow(active));
    }
    case 'launch':
      return step('open_app', { app: action.app, args: action.args }, oneWindow);
    case 'apps':
      return step('list_apps', {}, ({ apps }) => ({ is: 'apps', saw: apps }));
    case 'on_node': {
      const { op, ...input } = action.what;
      return { name: NODE_OPS[op], input, out: (saw: NodeResult) => ({ is: 'nodes', saw }) };
    }
    case 'open_url': {
      const { type: _, ...input } = action;
      return step('open_url', input, outcome);
    }
    case 'dialog': {
      const { type: _, ...input } = action;
      return step('dialog', input, outcome);
    }
    case 'tabs':
      return step('list_tabs', {}, ({ tabs }) => ({ is: 'tabs', saw: tabs }));
    case 'on_tab':
      return step(action.close ? 'close_tab' : 'focus_tab', { tab: action.tab }, ({ tabs }) => ({
        is: 'tabs',
        saw: tabs,
      }));
    case 'on_page': {
      const { op, ...input } = action.what;
      return { name: ELEMENT_OPS[op], input, out: outcome };
    }
    case 'look':
      return step('find', action.what, ({ elements, ...rest }) => ({
        is: 'elements',
        saw: elements,
        ...rest,
      }));
    case 'snapshot':
      return step('snapshot', action.what, (saw) => ({ is: 'snapshot', saw }));
    case 'read':
      return step('read_page', action.what, (saw) => ({ is: 'text', saw }));
    case 'evaluate':
      return step('evaluate', action.what, (saw) => ({ is: 'value', saw }));
    case 'page_shot':
      return step('page_screenshot', action.what, (saw) => ({ is: 'picture', saw }));
    case 'console':
      return step('console', action.what, (saw) => ({ is: 'console', saw }));
    case 'network':
      return step('network', action.what, (saw) => ({ is: 'network', saw }));
    case 'network_request':
      return step('network_request', action.what, (saw) => ({ is: 'request', saw }));
    case 'downloads':
      return step('list_downloads', {}, (saw) => ({ is: 'downloads', saw }));
    case 'wait_download': {
      const { type: _, ...input } = action;
      return step('wait_download', input, (saw) => ({ is: 'download', saw }));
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
