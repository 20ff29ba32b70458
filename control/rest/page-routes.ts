import { z } from 'zod';
import { ELEMENT_OPS, ElementOp } from '../../shared/ops/page-actions.ts';
import { Element, Tab } from '../../shared/ops/page-shapes.ts';
import { IDEMPOTENT } from './box-routes.ts';
import { BOX, queryFlag, queryInt, route } from './route.ts';

const PAGE = `${BOX}/page`;
const text = z.string();

function query<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

const InTab = query({ tab: text });

// These take `?screen=` for a browser other than the first screen's.
export const pageRoutes = [
  route({
    method: 'GET',
    url: `${BOX}/pages`,
    op: 'list_tabs',
    returns: z.array(Tab),
    answer: async ({ invoke }) => (await invoke({})).tabs,
  }),
  route({ method: 'POST', url: `${BOX}/pages`, op: 'open_url', body: 'input', headers: IDEMPOTENT }),
  route({
    method: 'POST',
    url: `${BOX}/pages/:tab/focus`,
    op: 'focus_tab',
    status: 204,
    answer: ({ request, invoke }) => invoke({ tab: Object(request.params).tab }),
  }),
  route({
    method: 'DELETE',
    url: `${BOX}/pages/:tab`,
    op: 'close_tab',
    status: 204,
    answer: ({ request, invoke }) => invoke({ tab: Object(request.params).tab }),
  }),
  route({
    method: 'GET',
    url: PAGE,
    op: 'read_page',
    query: query({ format: text, limit: queryInt, offset: queryInt, max_links: queryInt, tab: text }),
  }),
  route({
    method: 'GET',
    url: `${PAGE}/find`,
    op: 'find',
    summary: 'Find elements by a query, a role or both. The header x-holm-total counts all matches.',
    query: query({
      q: text,
      role: text,
      limit: queryInt,
      offset: queryInt,
      scroll: queryFlag,
      exact: queryFlag,
      tab: text,
    }),
    returns: z.array(Element),
    async answer({ query: { q, ...rest }, reply, invoke }) {
      const { elements, total } = await invoke({ query: q, ...rest });
      reply.header('x-holm-total', total);
      return elements;
    },
  }),
  route({
    method: 'GET',
    url: `${PAGE}/snapshot`,
    op: 'snapshot',
    query: query({
      scope: text,
      limit: queryInt,
      offset: queryInt,
      delta: queryFlag,
      quiet_ms: queryInt,
      tab: text,
    }),
  }),
  route({
    method: 'POST',
    url: `${PAGE}/element`,
    op: 'click_element',
    summary: 'Act on an element, or wait for one.',
    query: query({ settle_ms: queryInt, tab: text }),
    body: ElementOp,
    headers: IDEMPOTENT,
    answer({ query: { settle_ms, tab }, body: { op, ...input }, invoke }) {
      const settling = settle_ms && (op === 'wait_for' ? { quiet_ms: settle_ms } : { settle_ms });
      return invoke({ ...input, ...settling, tab: tab ?? input.tab }, { op: ELEMENT_OPS[op] });
    },
  }),
  route({
    method: 'POST',
    url: `${PAGE}/evaluate`,
    op: 'evaluate',
    query: InTab,
    body: 'input',
    answer: ({ query: in_tab, body, invoke }) => invoke({ ...Object(body), ...in_tab }),
  }),
  route({ method: 'POST', url: `${PAGE}/dialog`, op: 'dialog', body: 'input' }),
  route({ method: 'POST', url: `${PAGE}/screenshot`, op: 'page_screenshot', body: 'input' }),
  route({ method: 'POST', url: `${PAGE}/pdf`, op: 'page_pdf', body: 'input' }),
  route({ method: 'POST', url: `${PAGE}/console`, op: 'console', body: 'input' }),
  route({ method: 'POST', url: `${PAGE}/network`, op: 'network', body: 'input' }),
  route({
    method: 'GET',
    url: `${PAGE}/network/:request`,
    op: 'network_request',
    query: query({ limit: queryInt, offset: queryInt, tab: text }),
    answer: ({ query: rest, request, invoke }) =>
      invoke({ id: Number(Object(request.params).request), ...rest }),
  }),
  route({ method: 'GET', url: `${BOX}/downloads`, op: 'list_downloads' }),
  route({ method: 'POST', url: `${BOX}/downloads/wait`, op: 'wait_download', body: 'input' }),
];
