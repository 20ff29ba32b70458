import { z } from 'zod';
import { HolmError } from '../../../shared/errors.ts';
import { pageActionOps } from '../../../shared/ops/page-actions.ts';
import { tabOps } from '../../../shared/ops/tabs.ts';
import { directTool, ELEMENT_SETTLE_WITHIN_MS, tab } from '../direct-tool.ts';
import { DEFAULT_SETTLE_WITHIN_MS } from '../framed.ts';

const { url, target, label } = tabOps.open_url.input.shape;
const { accept, text } = tabOps.dialog.input.shape;

export const tabTools = [
  directTool({
    name: 'open_url',
    description:
      "Load an address in a new tab, or with target current in the front one. Returns the tab's id once the page " +
      'has loaded. Then use snapshot to act on it, or read_page to read it.',
    hint: 'harmless',
    input: { url, target, label },
    action: (args) => ({ type: 'open_url', ...args }),
    settle_within_ms: 2500,
  }),
  directTool({
    name: 'tabs',
    description: 'List the tabs, bring one to the front, or close one.',
    hint: 'destructive',
    input: {
      op: z.enum(['list', 'switch', 'close']).optional().describe('Default: list, or switch with a tab.'),
      tab: tab.describe('Id or label.'),
    },
    action({ op, tab }) {
      if (op === 'list' || (op ?? tab) === undefined) return { type: 'tabs' };
      if (tab === undefined)
        throw new HolmError('bad_request', `Give the tab to ${op}: its id or its label.`);
      return { type: 'on_tab', tab, close: op === 'close' };
    },
    settle_within_ms: DEFAULT_SETTLE_WITHIN_MS,
    showsScreen: ({ op, tab }) => op === 'switch' || (op === undefined && tab !== undefined),
  }),
  directTool({
    name: 'history',
    description: 'Go back, go forward or reload.',
    hint: 'harmless',
    input: { go: pageActionOps.history.input.shape.go, tab },
    action: (args) => ({ type: 'on_page', what: { op: 'history', ...args } }),
    settle_within_ms: ELEMENT_SETTLE_WITHIN_MS,
  }),
  directTool({
    name: 'dialog',
    description:
      'Answer the open confirm, prompt or leave-page dialog. Its page refuses every other tool until then.',
    hint: 'destructive',
    input: { accept, text, tab: tab.describe('Only when several tabs have one.') },
    action: (args) => ({ type: 'dialog', ...args }),
    settle_within_ms: DEFAULT_SETTLE_WITHIN_MS,
  }),
  directTool({
    name: 'downloads',
    description:
      "List the browser's downloads, or wait until one is complete. Gives each file's path in the box.",
    hint: 'read_only',
    input: {
      op: z.enum(['list', 'wait']).optional().describe('Default: list, or wait with a download.'),
      ...tabOps.wait_download.input.shape,
    },
    action: ({ op, ...wait }) =>
      op === 'list' || (op ?? wait.download) === undefined
        ? { type: 'downloads' }
        : { type: 'wait_download', ...wait },
  }),
];
