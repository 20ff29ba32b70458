import { HolmError } from '../../shared/errors.ts';
import { focusWindow } from '../windows/manage.ts';
import { answers } from '../windows/watch.ts';
import type { Accessible } from './accessible.ts';
import { comesTrue } from './choose.ts';
import { subjectOf } from './describe.ts';
import type { Match } from './match.ts';
import type { Scene } from './survey.ts';

const MAX_TABS = 200;
const ANSWER_WITHIN_MS = 5000;

export function takesFocus(widget: Accessible): boolean {
  return widget.is('focusable') || widget.children.some((child) => child.is('focusable'));
}

export async function focus(scene: Scene, match: Match): Promise<void> {
  const { desktop, deadline } = scene;
  const { widget } = match;
  const { top_level } = widget.window;
  if (top_level && !top_level.active) await focusWindow(desktop, top_level.id, deadline);
  if (widget.app.uses('gtk4')) await tabTo(scene, widget);
  else await widget.ask('Component.GrabFocus');
  if (await comesTrue(deadline, () => hasFocus(widget))) return;
  throw new HolmError('failed', `${subjectOf(match)} did not take the focus. Find it, and click it.`);
}

/** A widget made of parts, as a combo box is, gives the focus to one of them. */
async function hasFocus(widget: Accessible): Promise<boolean> {
  const parts = [
    widget,
    ...widget.children.flatMap((child) => [child, ...child.children.slice(0, 4)]).slice(0, 16),
  ];
  await Promise.all(parts.map((part) => part.refresh()));
  return parts.some((part) => part.is('focused'));
}

/** GTK 4 turns down every request for the focus, so it is moved as a person would move it. */
async function tabTo(scene: Scene, widget: Accessible): Promise<void> {
  const widgets = widget.window.all();
  // These would take a plain Tab as text.
  const typed = widgets.some((each) => each.is('multi_line') && each.is('editable'));
  if (!takesFocus(widget) || widgets.some(({ role }) => role === 'terminal')) return;
  const stops = Math.min(widgets.filter((each) => each.is('focusable')).length + 1, MAX_TABS);
  for (let tabs = 0; tabs < stops && !(await hasFocus(widget)); tabs++)
    await strike(scene, widget, typed ? 'ctrl+Tab' : 'Tab');
}

/** Presses a key in a widget's window, and waits until it has been read. */
export async function strike({ desktop, deadline }: Scene, widget: Accessible, chord: string): Promise<void> {
  const { top_level } = widget.window;
  // biome-ignore lint/suspicious/noThenProperty: It is the operation's field for further chords.
  await desktop.keyboard.press({ chord, then: [], held: [] }, deadline);
  if (top_level) await answers(desktop, top_level, ANSWER_WITHIN_MS, deadline);
}
