import type { HolmCommand } from '../../command.ts';

const TAB_HELP = "a tab's id or label";

export function addTabs(browser: HolmCommand): void {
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
}
