import { HolmError } from '../../../shared/errors.ts';
import type { ElementResult } from '../../../shared/ops/page-shapes.ts';
import type { Button } from '../../../shared/ops/screen.ts';
import type { Parsed } from '../../../shared/ops/table.ts';
import type { Motion } from '../../desktop/motion.ts';
import { unlessGone } from '../cdp.ts';
import { spell, viewOf } from '../elements.ts';
import type { Aim } from '../page-api.ts';
import type { Handle } from '../page-document.ts';
import { type Action, Obstruction } from './action.ts';
import { aimAt } from './aim.ts';
import { FileChooser } from './file-chooser.ts';
import { CTRL, INSTANT, Pointer } from './pointer.ts';

const NEW_TAB_WITHIN_MS = 4000;
/** A page may hold a link back until it has counted the click. */
const HELD_LINK_WITHIN_MS = 600;

interface Click extends Partial<Motion> {
  button?: Button;
  double?: boolean;
  modifiers?: number;
}

/** Moves the pointer onto an element, and guards the press that is to follow. */
export async function approach(
  action: Action,
  pointer: Pointer,
  element: Handle,
  use: Aim['use'],
  motion: Motion,
): Promise<Obstruction | undefined> {
  const aimed = await aimAt(action, element, use);
  if (aimed instanceof Obstruction) return aimed;
  await pointer.travel(aimed.point, motion);
  // The pointer's arrival can itself bring up a cover.
  const obstacle = await action.page.call(element.document, 'guard', element.id, aimed.inner, use);
  return obstacle ? action.obstruction(element, obstacle) : undefined;
}

/** One attempt at a click. An obstruction means that the page has had no press. */
export async function clickOn(
  action: Action,
  element: Handle,
  click: Click = {},
): Promise<Obstruction | undefined> {
  const { page } = action;
  const { document } = element;
  const { button = 'left', double, modifiers, motion = INSTANT.motion, seed = 0 } = click;
  using pointer = new Pointer(page, button, modifiers);
  const obstruction = await approach(action, pointer, element, 'press', { motion, seed });
  if (obstruction) return obstruction;
  await action.begin(document);

  const clicked = document.call('untilClick').catch(unlessGone);
  try {
    await pointer.press();
    // The press has taken the focus from the last field, and the click may be the one that submits it.
    const [moved] = page.tab.navigations.awaited
      ? []
      : await Promise.all([page.call(document, 'follow'), action.noteAltered(document, true)]);
    await pointer.release(moved ? (await viewOf(page, document)).toTab(moved) : undefined);
    if (double) {
      await pointer.press(2);
      await pointer.release(undefined, 2);
    }
  } catch (error) {
    // The press has been made, so it is not to be tried again on whatever page comes next.
    unlessGone(error);
  } finally {
    void document.call('unguard').catch(unlessGone);
  }
  const verdict = await page.ask(clicked, document.channel);
  if (!verdict || verdict.clicked || (verdict.press === 'landed' && button !== 'left')) return undefined;

  const name = element === action.subject ? action.name : await spell(page, element);
  if (verdict.press === 'blocked')
    return new Obstruction(`${name} moved or was covered just as it was pressed`);
  if (verdict.press === 'landed' && !verdict.spoiled) {
    page.note('The page answered the press before the release, so it saw no click event.');
    return undefined;
  }
  const why = verdict.spoiled ?? 'did not get the press, which the page or a frame took first';
  throw new HolmError(
    'failed',
    `No click reached ${name}: it ${why}. Look at the page before clicking again.`,
  );
}

export async function click(action: Action, input: Parsed<'click_element'>): Promise<Partial<ElementResult>> {
  const { page } = action;
  using chooser = new FileChooser(page);
  const { href } = await action.until(async () => {
    const found = await action.find(input.query, 'press');
    if (found instanceof Obstruction) return found;
    return (await clickOn(action, found, { ...input, modifiers: input.new_tab ? CTRL : 0 })) ?? found;
  });
  if (input.new_tab) {
    await action.reaction.untilNewTab(NEW_TAB_WITHIN_MS);
    const [opened] = action.reaction.opened;
    if (!opened)
      throw new HolmError(
        'denied',
        `${action.name} was clicked, but opened no new tab. It may have acted in this one.`,
      );
    await page.browser.tabs.raise(opened);
  }
  await action.settle();
  const { reaction } = action;
  if (
    href &&
    input.button !== 'right' &&
    reaction.idle &&
    (await page.until(HELD_LINK_WITHIN_MS, () => !reaction.idle))
  )
    await reaction.settle();
  if (chooser.opened)
    page.note('It asked for a file, and the chooser was kept closed. Use upload on the same element.');
  return {};
}

export async function hover(action: Action, input: Parsed<'hover'>): Promise<void> {
  const { page } = action;
  await action.until(async () => {
    const found = await action.find(input.query);
    if (found instanceof Obstruction) return found;
    const aimed = await aimAt(action, found, 'point');
    if (aimed instanceof Obstruction) return aimed;
    await action.begin(found.document);
    await new Pointer(page).travel(aimed.point, input);
    return undefined;
  });
}
