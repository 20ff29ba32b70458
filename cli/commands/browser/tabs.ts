import { tabLine } from '../../../shared/page-text/lines.ts';
import { ofOutcome } from '../../../shared/page-text/outcome.ts';
import type { HolmCommand } from '../../command.ts';
import { type PageFlags, pageReply, pageVerb, VIEW } from './page-command.ts';

const TAB_HELP = "a tab's id or label";

const MOVES = [
  ['back', "Go back in the tab's history."],
  ['forward', "Go forward in the tab's history."],
  ['reload', 'Load the page again.'],
] as const;

export function addTabs(browser: HolmCommand): void {
  browser
    .add('tabs', 'List the tabs, oldest first.')
    .examples('holm browser box_3f tabs')
    .run(async (session) => {
      const listed = await session.call('list_tabs', {});
      return { json: listed, lines: listed.tabs.map(tabLine) };
    });

  browser
    .add('switch', 'Bring a tab to the front.')
    .argument('<tab>', TAB_HELP)
    .examples('holm browser box_3f switch mail')
    .run(async (session, tab: string) => ({ json: await session.call('focus_tab', { tab }) }));

  browser
    .add('close', 'Close a tab, whatever its page is doing.')
    .argument('<tab>', TAB_HELP)
    .examples('holm browser box_3f close mail')
    .run(async (session, tab: string) => ({ json: await session.call('close_tab', { tab }) }));

  for (const [go, description] of MOVES) {
    pageVerb(browser, go, description)
      .examples(`holm browser box_3f ${go}`)
      .run(async (session, { tab }: PageFlags) => {
        const result = await session.call('history', { go, tab });
        return pageReply(result, ofOutcome(result, { ...VIEW, go }));
      });
  }
}
