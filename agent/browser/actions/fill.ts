import { quote } from '../../../shared/cut.ts';
import { HolmError } from '../../../shared/errors.ts';
import type { Parsed } from '../../../shared/ops/table.ts';
import { unlessGone } from '../cdp.ts';
import type { Found } from '../locate.ts';
import type { FieldState, Kind } from '../page-api.ts';
import type { Handle } from '../page-document.ts';
import { type Action, Obstruction } from './action.ts';
import { aimAt } from './aim.ts';
import { insert, KEYS, press, strike } from './keys.ts';

/** A masked field may take only one character at a time. Longer texts are not tried that way. */
const MAX_RETYPED_CHARS = 200;
const MAX_SLIDER_STEPS = 1000;
/** What a mask adds to a number without changing it. A full stop or a comma would. */
const SEPARATORS = /(?<!^)-|[\s()/]/g;

export async function fill(action: Action, input: Parsed<'fill'>): Promise<void> {
  const { page } = action;
  const text = input.text.replace(/\r\n?/g, '\n');
  const field = await action.until(async () => {
    const found = await action.find(input.query, 'fill');
    if (found instanceof Obstruction) return found;
    const unfit = await page.call(found.document, 'vet', found.id, text);
    if (unfit) throw new HolmError('bad_request', `Nothing was filled in: ${action.name} ${unfit}.`);
    return (await takeFocus(action, found)) ?? found;
  });
  await action.begin(field.document);
  await enter(action, field, text);
  let state = await readBack(action, field);
  if (state && !holds(state, text, field.kind) && field.kind === 'text' && isWorthRetyping(text)) {
    const again = action.subject ?? field;
    if (!(await page.call(again.document, 'focus', again.id, true))) await retype(action, again, text);
    state = await readBack(action, field);
  }

  if (!state) return page.note('The page was left before the value could be read back.');
  if (state.invalid) page.note(`The browser finds this value invalid: ${quote(state.invalid, 200)}`);
  if (state.partial)
    return page.note('The editor draws only a part of so long a text, so it could not be read back.');
  if (holds(state, text, field.kind)) {
    if (field.kind === 'text' && state.value !== text)
      page.note(`The page formatted it as ${quote(state.value)}.`);
    return;
  }
  const outcome = state.secret
    ? `something other than the text (${state.value.length} characters, and not ${text.length})`
    : `${quote(state.value, 300)}, and not ${quote(text, 300)}`;
  throw new HolmError(
    'failed',
    `After the fill, ${action.name} holds ${outcome}. The page changed or refused it.`,
  );
}

/** Gives a field the keyboard, if a person could reach it, with all of its value selected. */
export async function takeFocus(
  action: Action,
  field: Handle,
  use: 'type' | 'point' = 'type',
): Promise<Obstruction | undefined> {
  const { page } = action;
  const { document, id } = field;
  const aimed = await aimAt(action, field, use);
  if (aimed instanceof Obstruction) return aimed;
  const [, obstacle] = await Promise.all([
    page.call(document, 'pin', id),
    page.call(document, 'focus', id, use === 'type'),
  ]);
  // Keys go to the process that the browser believes has the focus, and it hears of a change a moment later.
  if (!obstacle && page.tab.channels.length > 1) await page.call(document, 'react', 0);
  return obstacle ? action.obstruction(field, obstacle) : undefined;
}

async function enter(action: Action, field: Found, text: string): Promise<void> {
  const { page } = action;
  if (field.kind === 'picker') return page.call(field.document, 'setValue', field.id, text).catch(unlessGone);
  if (field.kind === 'slider') return slide(action, field, text);
  if (field.kind === 'editor') {
    // An editor keeps its own selection, and learns of the browser's a moment later.
    await page.call(field.document, 'react', 0);
    await press(page, KEYS.select_all);
    await page.call(field.document, 'react', 0);
  }
  const characters = [...text];
  // The last character is a real key, for pages that listen to keys. In an editor it could set off a shortcut.
  const last = field.kind === 'text' ? characters.pop() : undefined;
  if (characters.length > 0) await insert(page, characters.join(''));
  if (last !== undefined) await strike(page, last);
  if (text === '') await press(page, KEYS.backspace);
}

function isWorthRetyping(text: string): boolean {
  return text.length > 1 && text.length <= MAX_RETYPED_CHARS;
}

/** It stops if the page moves the focus on, so that no character lands in another field. */
async function retype(action: Action, { document, id }: Handle, text: string): Promise<void> {
  const { page } = action;
  await action.begin(document);
  await press(page, KEYS.backspace);
  for (const character of text) {
    if (!(await page.call(document, 'field', id)).focused) return;
    await strike(page, character);
  }
}

/** A slider that the page draws takes only steps. */
async function slide({ page, name }: Action, { document, id }: Handle, text: string): Promise<void> {
  const goal = Number(text.trim() || Number.NaN);
  if (!Number.isFinite(goal))
    throw new HolmError('bad_request', `Nothing was filled in: ${name} takes a number.`);
  const gap = async (): Promise<number> => goal - Number((await page.call(document, 'field', id)).value);
  let left = await gap();
  for (let steps = 0; left !== 0 && steps < MAX_SLIDER_STEPS; steps++) {
    await press(page, left > 0 ? KEYS.up : KEYS.down);
    let now = await gap();
    if (now === left) now = await page.call(document, 'react', 0).then(gap);
    if (!(Math.abs(now) < Math.abs(left))) return;
    left = now;
  }
}

/** The field as the page has left it, or the one that a redraw has put in its place. */
async function readBack(action: Action, { document, id }: Handle): Promise<FieldState | undefined> {
  const { page } = action;
  await action.settle();
  if (action.departed) return undefined;
  const read = async (): Promise<FieldState> => {
    action.subject = { document, id: await page.call(document, 'successor', id) };
    return page.call(document, 'field', action.subject.id);
  };
  return read().catch(unlessGone);
}

function holds({ value, secret }: FieldState, text: string, kind: Kind): boolean {
  if (value === text) return true;
  if (kind === 'slider') return value !== '' && Number(value) === Number(text);
  // The browser has its own spelling of a picker's value, such as a colour in small letters.
  if (kind === 'picker')
    return (
      value === text.toLowerCase() ||
      value === text.replace(' ', 'T') ||
      (value !== '' && Number(value) === Number(text))
    );
  if (kind === 'editor') return value.trimEnd() === text.replaceAll('\u00a0', ' ').trimEnd();
  return !secret && /\d/.test(text) && value.replace(SEPARATORS, '') === text.replace(SEPARATORS, '');
}
