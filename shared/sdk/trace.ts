import type { Output } from '../ops/table.ts';
import type { TraceEntry } from '../ops/trace-shapes.ts';

/** Reads page after page, to the end. */
export async function wholeTrace(
  read: (page: { after?: number }) => Promise<Output<'trace'>>,
  after?: number,
): Promise<TraceEntry[]> {
  let page = await read({ after });
  const { entries } = page;
  while (page.next !== undefined) {
    page = await read({ after: page.next });
    entries.push(...page.entries);
  }
  return entries;
}
