import type { HolmCommand } from '../command.ts';
import { columns } from '../output.ts';
import { whole } from '../values.ts';

export function addEvents(program: HolmCommand): void {
  program
    .add('events', "List what has happened to a server's boxes and images.")
    .option('--after <seq>', 'only later events', whole)
    .examples('holm events', 'holm events --after 120 --json')
    .run(async (session, { after }: { after?: number }) => {
      let page = await session.call('list_events', { after, limit: 1000 });
      const { events } = page;
      while (page.more) {
        page = await session.call('list_events', { after: page.next, limit: 1000 });
        events.push(...page.events);
      }
      const rows = events.map(({ seq, at_ms, kind, box_id, runtime, data }) => [
        String(seq),
        new Date(at_ms).toISOString(),
        kind,
        [box_id ?? runtime, data && JSON.stringify(data)].filter(Boolean).join('  '),
      ]);
      return { json: { ...page, events }, lines: columns(rows) };
    });
}
