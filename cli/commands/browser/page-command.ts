import { Option } from 'commander';
import { type Account, asFlag, printed, type View } from '../../../shared/page-text/account.ts';
import { wantsBoundaries } from '../../../shared/page-text/boundaries.ts';
import type { HolmCommand } from '../../command.ts';
import type { Reply } from '../../output.ts';

// What the browser's verbs share.

export const VIEW: View = { option: asFlag };
export const QUERY_HELP = 'a reference such as @e12, text, a name, an id, a placeholder or a CSS selector';

export interface PageFlags {
  tab?: string;
  contentBoundaries?: boolean;
}

/** Adds a verb that works on one tab's page. */
export function pageVerb(browser: HolmCommand, name: string, description: string): HolmCommand {
  return browser.add(name, description).option('--tab <tab>', 'an id or a label (default: the front tab)');
}

export function boundariesOption(): Option {
  return new Option(
    '--content-boundaries',
    "put the page's text between markers that it cannot forge (also HOLM_CONTENT_BOUNDARIES=1)",
  );
}

export function hasBoundaries({ contentBoundaries }: PageFlags): boolean {
  return contentBoundaries ?? wantsBoundaries(process.env);
}

export function pageReply(json: unknown, account: Account, flags: PageFlags = {}): Reply {
  const { lines, remarks } = printed(account, hasBoundaries(flags));
  return { json, lines, status: remarks };
}
