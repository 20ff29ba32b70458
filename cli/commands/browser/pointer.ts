import type { Button } from '../../../shared/ops/screen.ts';
import type { Input } from '../../../shared/ops/table.ts';
import type { HolmCommand } from '../../command.ts';
import { UsageError } from '../../exit.ts';
import { isInteger, secondsAsMs } from '../../values.ts';
import { BUTTON_HELP, buttonOf, DIRECTIONS, type MotionFlags, motionOf, moving } from '../mouse.ts';
import { type AimFlags, actionVerb, aimOf, outcomeReply } from './action-command.ts';
import { QUERY_HELP } from './page-command.ts';

const DEFAULT_SCROLL_PX = 600;
const POINTED = { pointed: true };

interface Flags extends AimFlags, MotionFlags {
  button?: Button;
  double?: boolean;
  newTab?: boolean;
}

export function addPointer(browser: HolmCommand): void {
  moving(actionVerb(browser, 'click', 'Click an element.'))
    .argument('<query>', QUERY_HELP)
    .option('--double', 'click twice')
    .option('--button <button>', BUTTON_HELP, buttonOf)
    .option('--new-tab', 'open a link in a new tab, and bring that to the front')
    .examples('holm browser box_3f click @e4', 'holm browser box_3f click "Read more" --new-tab')
    .run(async (session, query: string, flags: Flags) => {
      const { button, double, newTab: new_tab } = flags;
      const click = { query, button, double, new_tab, ...motionOf(flags), ...aimOf(flags) };
      return outcomeReply(await session.call('click_element', click), POINTED);
    });

  moving(actionVerb(browser, 'hover', 'Move the pointer over an element.'))
    .argument('<query>', QUERY_HELP)
    .examples('holm browser box_3f hover Products --human')
    .run(async (session, query: string, flags: Flags) =>
      outcomeReply(await session.call('hover', { query, ...motionOf(flags), ...aimOf(flags) }), POINTED),
    );

  moving(actionVerb(browser, 'drag', 'Drag one element onto another.'))
    .argument('<from>', QUERY_HELP)
    .argument('<to>', 'another query')
    .option('--button <button>', BUTTON_HELP, buttonOf)
    .examples('holm browser box_3f drag "Write the report" "#done"')
    .run(async (session, from: string, to: string, flags: Flags) => {
      const drag = { from, to, button: flags.button, ...motionOf(flags), ...aimOf(flags) };
      return outcomeReply(await session.call('drag_element', drag), POINTED);
    });

  actionVerb(browser, 'scroll', 'Scroll the page, or the area that holds an element.')
    .argument('[direction]', 'up, down, left, right, top or bottom')
    .argument('[pixels]', `how far (default: ${DEFAULT_SCROLL_PX})`)
    .option('--at <query>', 'scroll the area that holds this element; with no direction, until it is in view')
    .examples(
      'holm browser box_3f scroll down 1200',
      'holm browser box_3f scroll bottom --at "#terms"',
      'holm browser box_3f scroll --at @e40',
    )
    .run(
      async (
        session,
        direction: string | undefined,
        pixels: string | undefined,
        flags: AimFlags & { at?: string },
      ) => {
        const how = direction === undefined && flags.at !== undefined ? {} : scrollOf(direction, pixels);
        return outcomeReply(await session.call('scroll_page', { query: flags.at, ...how, ...aimOf(flags) }));
      },
    );

  actionVerb(browser, 'highlight', 'Draw a frame around an element, for a person who watches.')
    .argument('<query>', QUERY_HELP)
    .option('--for <seconds>', 'how long it stays (default: 3, at most 60)', secondsAsMs)
    .examples('holm browser box_3f highlight @e4 --for 10')
    .run(async (session, query: string, flags: AimFlags & { for?: number }) =>
      outcomeReply(await session.call('highlight', { query, ms: flags.for, ...aimOf(flags) })),
    );
}

function scrollOf(direction: string | undefined, pixels: string | undefined): Input<'scroll_page'> {
  const to = direction?.toLowerCase();
  if ((to === 'top' || to === 'bottom') && pixels === undefined) return { to };
  const [, signs] = Object.entries(DIRECTIONS).find(([name]) => name === to) ?? [];
  const amount = pixels ?? String(DEFAULT_SCROLL_PX);
  if (!signs || !isInteger(amount) || Number(amount) < 1)
    throw new UsageError('A scroll is "up|down|left|right [pixels]", "top", "bottom" or "--at QUERY".');
  return { dx: signs[0] * Number(amount), dy: signs[1] * Number(amount) };
}
