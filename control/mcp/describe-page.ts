import { shorten } from '../../shared/cut.ts';
import type { Action } from '../../shared/ops/batch.ts';
import { type Account, asField, printed } from '../../shared/page-text/account.ts';
import { ofStep, type PageOut } from '../../shared/page-text/steps.ts';
import type { Part } from './tool.ts';

/** What a result's text depends on, beside the result. */
export interface Telling {
  max_chars: number;
  action?: Action;
  urls?: boolean;
  boundaries?: boolean;
  in_batch?: boolean;
}

export function describePage(out: PageOut, telling: Telling): Part[] {
  const { action, urls, boundaries = false, in_batch, max_chars } = telling;
  const whole = ofStep(action, out, { option: asField, urls });
  // Alone, these are as long as their own `limit`, which the model chose.
  const is_bounded = !in_batch && (whole.content === 'prose' || out.is === 'value');
  const { lines, remarks } = printed(is_bounded ? whole : fitted(whole, max_chars), boundaries);
  const said = remarks.map((remark) => `[${remark}]`);
  // Prose could imitate whatever came after it, so nothing does. In a batch, only a step begins at the margin.
  const all = whole.content === 'prose' ? [...said, ...lines] : [...lines, ...said];
  const images = out.is === 'picture' ? [out.saw, ...(out.saw.tiles ?? [])].map(({ image }) => image) : [];
  return [all.join(in_batch ? '\n  ' : '\n') || 'ok', ...images];
}

/** Keeps whole lines from both ends, since the newest of a log matter as much as the first of a page. */
function fitted(account: Account, max_chars: number): Account {
  const size = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length + 1, 0);
  if (size(account.lines) <= max_chars) return account;
  const half = Math.floor(max_chars / 2);
  const taken = (lines: string[]): string[] => {
    let room = half;
    const fits = (line: string): boolean => {
      room -= line.length + 1;
      return room >= 0;
    };
    return lines.filter(fits);
  };
  const lines = account.lines.map((line) => shorten(line, half - 1));
  const head = taken(lines);
  const tail = taken(lines.slice(head.length).reverse()).reverse();
  const kept = [...head, ...(head.length + tail.length < lines.length ? ['…'] : []), ...tail];
  const remark = `${size(account.lines) - size(kept)} characters are left out at the … to fit the reply. Ask for less at a time, in a call of its own.`;
  return { ...account, lines: kept, remarks: [remark, ...(account.remarks ?? [])] };
}
