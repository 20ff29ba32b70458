import { acts, type Op } from '../../shared/ops/op.ts';
import { ELEMENT_OPS } from '../../shared/ops/page-actions.ts';
import {
  type AgentOpName,
  agentOps,
  isIn,
  type Output,
  type Parsed,
  relayedOps,
} from '../../shared/ops/table.ts';
import type { AgentEvent, ShownAction } from '../../shared/ops/trace-shapes.ts';
import { NODE_OPS } from '../../shared/ops/widgets.ts';
import { bounded, type Sorted } from './discretion.ts';

/**
 * - A `step` is done again by a replay.
 * - A `connection` lasts, and what passes through it is not recorded. It is written as it opens.
 * - A `look` changes nothing.
 */
export type Nature = 'step' | 'connection' | 'look';

/** A batch is written step by step and a takeover as it happens. The others are polled for. */
const UNWRITTEN: AgentOpName[] = [
  'batch',
  'release',
  'viewers',
  'wait_person',
  'recording_status',
  'thumbnail',
];
const CONNECTIONS: AgentOpName[] = ['shell', 'devtools_connect', 'devtools_request'];
/** What comes next depends on these. */
const WAITS: AgentOpName[] = ['wait_for', 'wait_still', 'wait_window', 'wait_download'];

/** How a call goes into the logbook, if it does. */
export function natureOf(name: AgentOpName, input: unknown): Nature | undefined {
  if (CONNECTIONS.includes(name)) return 'connection';
  if (name === 'ready') return Object(input).url === undefined ? undefined : 'step';
  if (!isIn(relayedOps, name) || UNWRITTEN.includes(name)) return undefined;
  const op: Op = agentOps[name];
  return acts(op) || op.drives?.(input) || WAITS.includes(name) ? 'step' : 'look';
}

type Tellers = {
  [Name in AgentOpName]?: (input: Parsed<Name>, result: Output<Name>, screen: number) => AgentEvent;
};

/** The calls that have a kind of their own, when they succeed. */
const TELLERS: Tellers = {
  exec: ({ argv }, { code, timed_out }) => ({ kind: 'executed', argv: bounded(argv), code, timed_out }),
  open_app: ({ app, args }, { id }, screen) => ({
    kind: 'app_launched',
    screen,
    app,
    args: bounded(args),
    window: id,
  }),
  write_file: (_, { path, bytes }) => ({ kind: 'file_written', path, bytes }),
  read_file: (_, { path, bytes }) => ({ kind: 'file_read', path, bytes }),
  page_screenshot: ({ full }, { bytes }) => ({ kind: 'page_captured', full, bytes }),
  page_pdf: (_, { bytes }) => ({ kind: 'page_captured', full: true, bytes }),
  set_clipboard: ({ selection }, _, screen) => ({ kind: 'clipboard_set', screen, selection }),
  get_clipboard: ({ selection }, _, screen) => ({ kind: 'clipboard_read', screen, selection }),
};

export function ownEventOf(
  name: AgentOpName,
  input: unknown,
  result: unknown,
  screen: number,
): AgentEvent | undefined {
  return TELLERS[name]?.(input as never, result as never, screen);
}

/** A call in the form of a batch's step, where there is one. */
export function actionOf(name: AgentOpName, { shown, hidden }: Sorted): ShownAction {
  const names = Object.keys(hidden);
  return { ...stepOf(name, shown), ...(names.length > 0 && { hidden: names }) };
}

function stepOf(name: AgentOpName, fields: Sorted['shown']): ShownAction {
  const opIn = (table: Record<string, string>): string | undefined =>
    Object.keys(table).find((op) => table[op] === name);
  const [on_page, on_node] = [opIn(ELEMENT_OPS), opIn(NODE_OPS)];
  if (on_page) return { type: 'on_page', what: { op: on_page, ...fields } };
  if (on_node) return { type: 'on_node', what: { op: on_node, ...fields } };
  const { window, ...rest } = fields;
  switch (name) {
    case 'ready':
      return { type: 'open_url', ...fields, target: 'current' };
    case 'focus_window':
    case 'close_window':
    case 'arrange_window':
      return { type: 'on_window', window, what: { do: name.replace('_window', ''), ...rest } };
    case 'focus_tab':
    case 'close_tab':
      return { type: 'on_tab', ...fields, close: name === 'close_tab' };
    case 'start_recording':
    case 'stop_recording':
      return { type: 'record', what: { do: name.replace('_recording', ''), ...fields } };
    case 'open_app':
      return { type: 'launch', ...fields };
    case 'set_clipboard':
      return { type: 'clipboard', ...fields };
    case 'wait_window':
      return { type: 'await_window', what: fields };
    case 'screenshot':
      return { type: 'capture', what: fields };
    case 'find':
      return { type: 'look', what: fields };
    case 'evaluate':
    case 'exec':
    case 'write_file':
      return { type: name, what: fields };
    default:
      return { type: name, ...fields };
  }
}
