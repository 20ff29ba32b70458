import type { ElementResult } from '../../../shared/ops/page-shapes.ts';
import type { Input } from '../../../shared/ops/table.ts';
import { ofOutcome } from '../../../shared/page-text/outcome.ts';
import type { HolmCommand } from '../../command.ts';
import type { Reply } from '../../output.ts';
import { whole } from '../../values.ts';
import { type PageFlags, pageReply, pageVerb, VIEW } from './page-command.ts';

// What the verbs that act on an element share.

export interface AimFlags extends PageFlags {
  exact?: boolean;
  within?: number;
  settle?: number;
}

export function actionVerb(browser: HolmCommand, name: string, description: string): HolmCommand {
  return pageVerb(browser, name, description)
    .option('--exact', 'match no part of a text')
    .option('--within <ms>', 'how long the element has to become ready (default: 5000)', whole)
    .option('--settle <ms>', 'afterwards, wait until the page has been quiet this long', whole);
}

export function aimOf({ tab, exact, within, settle }: AimFlags): Omit<Input<'focus'>, 'query'> {
  return { tab, exact, within_ms: within, settle_ms: settle };
}

export function outcomeReply(result: ElementResult, { pointed = false } = {}): Reply {
  return pageReply(result, ofOutcome(result, { ...VIEW, pointed }));
}
