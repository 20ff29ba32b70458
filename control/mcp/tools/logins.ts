import { z } from 'zod';
import { HolmError } from '../../../shared/errors.ts';
import {
  type Cookie,
  CookieSet,
  StateName,
  type StateReport,
  WebUrl,
} from '../../../shared/ops/login-shapes.ts';
import { loginOps } from '../../../shared/ops/logins.ts';
import { betweenBoundaries } from '../../../shared/page-text/boundaries.ts';
import { cookieAttributes, stateCounts, stateRemarks } from '../../../shared/page-text/logins.ts';
import { printable } from '../../../shared/printable.ts';
import { spellCount } from '../../../shared/spell-list.ts';
import { MAX_TEXT_CHARS } from '../describe.ts';
import { type Context, type Reply, say, tool } from '../tool.ts';

const { origins, session_storage, indexed_db } = loginOps.export_state.input.shape;

export const loginTools = [
  tool({
    name: 'save_state',
    description:
      'Save a login (cookies and local storage) under a name, for load_state in another box. Gives counts and gaps, never the contents.',
    target: 'screen',
    hint: 'harmless',
    input: { name: StateName, origins, session_storage, indexed_db },
    run: async (context, args) =>
      describeState(`Saved as "${args.name}".`, await context.call('save_state', args)),
  }),
  tool({
    name: 'load_state',
    description: 'Load a login that save_state saved. Then open or reload the site.',
    target: 'screen',
    hint: 'destructive',
    input: { name: StateName },
    run: async (context, args) =>
      describeState(`Loaded "${args.name}".`, await context.call('load_state', args)),
  }),
  tool({
    name: 'cookies',
    description: 'List, set or clear cookies. set takes url with cookies, or curl; clear takes url or all.',
    target: 'screen',
    hint: 'destructive',
    input: {
      op: z.enum(['list', 'set', 'clear']),
      url: WebUrl.optional(),
      values: z.boolean().default(false).describe('Show values, which may be live logins.'),
      cookies: z.array(CookieSet.pick({ name: true, value: true, http_only: true })).optional(),
      curl: z.string().optional().describe('A command from "Copy as cURL".'),
      all: z.boolean().default(false),
    },
    async run(context, { op, url, values, cookies, curl, all }) {
      if (op === 'clear') {
        if ((url === undefined) === !all)
          throw new HolmError('bad_request', 'To clear, give either url or all: true.');
        const { cleared } = await context.call('clear_cookies', { url });
        return say(`Cleared ${spellCount(cleared, 'cookie')}.`);
      }
      const result = await (op === 'set'
        ? context.call('set_cookies', { url, cookies, curl })
        : context.call('list_cookies', { url }));
      const count = spellCount(result.cookies.length, 'cookie');
      const heading = `${op === 'set' ? 'Set' : 'Found'} ${count}.${values ? '' : ' Values are hidden.'}`;
      return say(heading, ...describeCookies(context, result.cookies, values));
    },
  }),
];

function describeState(done: string, report: StateReport): Reply {
  return say(done, ...[...stateCounts(report), ...stateRemarks(report)].map((line) => printable(line)));
}

function describeCookies({ boundaries }: Context, cookies: Cookie[], values: boolean): string[] {
  const lines: string[] = [];
  let room = MAX_TEXT_CHARS;
  for (const cookie of cookies) {
    const line = printable(`${cookie.name}${values ? `=${cookie.value}` : ''} (${cookieAttributes(cookie)})`);
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  const rest = cookies.length - lines.length;
  return [
    ...(boundaries ? betweenBoundaries(lines) : lines),
    ...(rest > 0 ? [`[${rest} more are left out. Give url to see those of one address.]`] : []),
  ];
}
