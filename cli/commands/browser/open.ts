import { Option } from 'commander';
import { printed } from '../../../shared/page-text/account.ts';
import { ofOpening } from '../../../shared/page-text/outcome.ts';
import type { HolmCommand } from '../../command.ts';
import { VIEW } from './page-command.ts';

interface Flags {
  target?: 'blank' | 'current';
  label?: string;
  tab?: string;
}

export function addOpen(program: HolmCommand): void {
  program
    .add('open', "Load an address in a new tab, bring that to the front, and print the tab's id.")
    .takes('screen')
    .argument('<url>', 'with no scheme, https is assumed, or http for localhost and IP addresses')
    .addOption(
      new Option('--target <where>', 'a new tab (default), or the front one').choices(['blank', 'current']),
    )
    .option('--label <name>', "a name that works wherever the tab's id does")
    .addOption(new Option('--tab <tab>', 'load it in this tab, which stays where it is').conflicts('target'))
    .examples('tab=$(holm open box_3f https://example.com)', 'holm open box_3f mail.example.com --label mail')
    .run(async (session, url: string, { target, label, tab }: Flags) => {
      const opened = await session.call('open_url', { url, target, label, tab });
      const { lines, remarks } = printed(ofOpening(opened, VIEW), false);
      return { json: opened, lines: [opened.tab.id], status: [...lines, ...remarks] };
    });
}
