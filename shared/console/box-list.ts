import type { ServerEvent } from '../ops/trace-shapes.ts';
import { linkTo } from './address.ts';
import { poll } from './api.ts';
import { BoxCard } from './box-card.ts';
import { dateOf, el, fill, refill } from './dom.ts';
import type { Roster } from './roster.ts';

const THUMBNAIL_EVERY_MS = 2000;
const MAX_ENDED = 50;

/** The boxes, newest first, and below them those that have ended. */
export function boxList(roster: Roster, signal: AbortSignal): HTMLElement {
  const [count, grid, ended] = [el('span', 'count'), el('div', 'cards'), el('section', 'ended-boxes')];
  let cards = new Map<string, BoxCard>();

  function draw(): void {
    const boxes = roster.boxes.toReversed();
    cards = new Map(boxes.map((box) => [box.id, cards.get(box.id) ?? new BoxCard(box, roster)]));
    for (const box of boxes) cards.get(box.id)?.show(box);
    fill(count, String(boxes.length));
    refill(grid, [...cards.keys()], () =>
      cards.size > 0 ? [...cards.values()].map(({ element }) => element) : [howToOpen()],
    );
    const rows = [...roster.ended]
      .filter(([id]) => !cards.has(id))
      .slice(-MAX_ENDED)
      .reverse();
    refill(ended, rows, () =>
      rows.length > 0 ? [el('h2', {}, 'Ended'), el('div', 'panel', ...rows.map(endedRow))] : [],
    );
  }

  draw();
  roster.addEventListener('change', draw, { signal });
  // A card that is not yet in the document cannot tell whether it is in sight.
  queueMicrotask(() =>
    poll(THUMBNAIL_EVERY_MS, signal, async () => {
      await Promise.all([...cards.values()].map((card) => card.photograph(signal)));
    }),
  );
  return el('div', 'box-list', el('h1', {}, 'Boxes', count), grid, ended);
}

function endedRow([box, { at_ms, data }]: [string, ServerEvent]): HTMLElement {
  return el(
    'a',
    { href: linkTo({ box }) },
    el('span', 'id', box),
    el('span', 'facts', String(data?.why ?? 'removed')),
    el('time', 'facts end', dateOf(at_ms)),
  );
}

function howToOpen(): HTMLElement {
  return el(
    'div',
    'panel empty',
    el('h2', {}, 'No box is open'),
    el('p', 'facts', 'Open one from a terminal, and it appears here.'),
    el('code', {}, `holm --server ${location.origin} new`),
    el('p', 'facts', `An agent opens its own through MCP, at ${location.origin}/mcp.`),
  );
}
