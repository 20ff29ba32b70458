import type { Input } from '../../../shared/ops/table.ts';
import { ofConsole, ofNetwork, ofRequest } from '../../../shared/page-text/readings.ts';
import type { HolmCommand } from '../../command.ts';
import { UsageError } from '../../exit.ts';
import type { Reply } from '../../output.ts';
import type { Session } from '../../session.ts';
import { whole } from '../../values.ts';
import { boundariesOption, type PageFlags, pageReply, pageVerb, VIEW } from './page-command.ts';

const LINES_HELP = 'print the newest this many (default: 200, at most 1000)';

type ConsoleFlags = PageFlags & Input<'console'>;
type NetworkFlags = PageFlags & Input<'network'> & { offset?: number };

export function addLogs(browser: HolmCommand): void {
  logVerb(browser, 'console', 'Print what the page has logged since it loaded.', LINES_HELP)
    .option('--errors', 'only failures')
    .examples('holm browser box_3f console --limit 50')
    .run(showConsole);

  logVerb(browser, 'errors', 'The same as console --errors.', LINES_HELP)
    .examples('holm browser box_3f errors --clear')
    .run((session, flags: ConsoleFlags) => showConsole(session, { ...flags, errors: true }));

  logVerb(
    browser,
    'network',
    "List the tab's requests, or print one with its headers and its response's body.",
    'the newest this many requests (default: 50), or this many characters of a body (default: 20000)',
  )
    .argument('[request]', 'the number that begins its line in the list', whole)
    .option('--url <text>', 'only addresses that contain this')
    .option('--method <method>', 'only this method, such as POST')
    .option('--type <type>', 'only this type, such as document, fetch, script or image')
    .option('--status <status>', 'only this status, such as 404 or 5xx')
    .option('--failed', 'only errors, and statuses from 400')
    .option('--offset <n>', 'skip this many characters of a body, to get the rest', whole)
    .examples('holm browser box_3f network --type fetch --failed', 'holm browser box_3f network 12')
    .run(showNetwork);
}

function logVerb(browser: HolmCommand, name: string, description: string, limit_help: string): HolmCommand {
  return pageVerb(browser, name, description)
    .option('--clear', 'empty the log afterwards')
    .option('--limit <n>', limit_help, whole)
    .addOption(boundariesOption());
}

async function showConsole(session: Session, flags: ConsoleFlags): Promise<Reply> {
  const { errors, clear, limit, tab } = flags;
  const log = await session.call('console', { errors, clear, limit, tab });
  return pageReply(log, ofConsole(log, VIEW), flags);
}

async function showNetwork(session: Session, id: number | undefined, flags: NetworkFlags): Promise<Reply> {
  const { url, method, type, status, failed, clear, limit, offset, tab } = flags;
  const of_list = { url, method, type, status, failed, clear };
  if (id === undefined) {
    if (offset !== undefined) throw new UsageError("--offset is for a body, so give a request's number.");
    const log = await session.call('network', { ...of_list, limit, tab });
    return pageReply(log, ofNetwork(log, VIEW), flags);
  }
  const [stray] = Object.entries(of_list).find(([, value]) => value !== undefined) ?? [];
  if (stray) throw new UsageError(`--${stray} is for the list, so it cannot go with a request's number.`);
  const request = await session.call('network_request', { id, limit, offset, tab });
  return pageReply(request, ofRequest(request, VIEW), flags);
}
