import type { HolmCommand } from '../../command.ts';
import { list, whole } from '../../values.ts';
import { outcomeReply } from './action-command.ts';
import { type PageFlags, pageVerb, QUERY_HELP } from './page-command.ts';

interface Flags extends PageFlags {
  gone?: boolean;
  or?: string[];
  enabled?: boolean;
  exact?: boolean;
  load?: boolean;
  fn?: string;
  quiet?: number;
  within?: number;
}

export function addWait(browser: HolmCommand): void {
  pageVerb(
    browser,
    'wait',
    'Wait for an element, the load, a script or quiet.\nRunning out of time is a failure.',
  )
    .argument('[query]', QUERY_HELP)
    .option('--gone', 'until the element has gone')
    .option('--or <text,text>', 'any of these ends the wait too; the reply names the one that matched', list)
    .option('--enabled', 'until the element takes input')
    .option('--exact', 'match no part of a text')
    .option('--load', 'until the document has loaded')
    .option('--fn <js>', 'until this expression is truthy')
    .option('--quiet <ms>', 'until the page has not changed for this long', whole)
    .option('--within <ms>', 'when to give up (default: 10000, at most 60000)', whole)
    .examples(
      'holm browser box_3f wait "Success" --or "Payment failed,Try again"',
      'holm browser box_3f wait .spinner --gone',
      `holm browser box_3f wait --fn "location.pathname === '/done'"`,
    )
    .run(async (session, query: string | undefined, flags: Flags) => {
      const { gone, or, enabled, exact, load, fn: until, quiet: quiet_ms, within: within_ms, tab } = flags;
      const wait = { query, gone, or, enabled, exact, load, until, quiet_ms, within_ms, tab };
      return outcomeReply(await session.call('wait_for', wait));
    });
}
