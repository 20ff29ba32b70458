import type { Protocol } from 'devtools-protocol';
import { pending } from '../../../shared/bell.ts';
import { within } from '../../../shared/deadline.ts';
import { HolmError } from '../../../shared/errors.ts';
import type { Parsed } from '../../../shared/ops/table.ts';
import { Undo } from '../../../shared/undo.ts';
import { STEP_MS } from '../../desktop/motion.ts';
import { unlessGone } from '../cdp.ts';
import { describe, spell } from '../elements.ts';
import type { Point } from '../page-api.ts';
import type { Handle } from '../page-document.ts';
import { type Action, Obstruction } from './action.ts';
import { aimAt } from './aim.ts';
import { approach } from './click.ts';
import { Pointer } from './pointer.ts';

const HAND_OVER_WITHIN_MS = 3000;

export async function drag(action: Action, input: Parsed<'drag_element'>): Promise<void> {
  const { page } = action;
  using pointer = new Pointer(page, input.button);
  const { source, target, to } = await action.until(async () => {
    const target = await action.find(input.to);
    if (target instanceof Obstruction) return target;
    const source = await action.find(input.from);
    if (source instanceof Obstruction) return source;
    const aimed = await inViewTogether(action, source, target);
    if (aimed instanceof Obstruction) return aimed;
    return (await approach(action, pointer, source, 'point', input)) ?? { source, target, to: aimed };
  });
  const [target_name, before] = await Promise.all([spell(page, target), standing(action, source)]);
  await action.begin(source.document);
  await action.begin(target.document);
  const dropped = await carry(action, pointer, source, to, input);
  await action.settle();
  if (dropped === false && source.document === target.document && !action.departed)
    throw new HolmError(
      'failed',
      `${action.name} was dragged over ${target_name}, which did not accept the drop.`,
    );
  if (!dropped && !action.departed && (await standing(action, source)) === before)
    page.note('What was dragged is where it was, so the page may not have taken this for a drag.');
}

/** What a drag would change of an element. */
async function standing({ page }: Action, handle: Handle): Promise<string> {
  const [element] = await describe(page, [handle]);
  return JSON.stringify(element && [element.at, element.width, element.height, element.text, element.value]);
}

async function inViewTogether(action: Action, source: Handle, target: Handle): Promise<Point | Obstruction> {
  const first = await aimAt(action, target, 'point');
  if (first instanceof Obstruction) return first;
  const from = await aimAt(action, source, 'point', [undefined, 'nearest', 'center']);
  if (from instanceof Obstruction) return from;
  const to = await aimAt(action, target, 'point', [undefined]);
  if (!(to instanceof Obstruction)) return to.point;
  return new Obstruction(
    'the two ends of the drag are not in view together',
    'Drag in shorter steps, or use a larger screen.',
  );
}

/** Whether the browser's own drag and drop ended in a drop. Undefined if the page only follows the pointer. */
async function carry(
  { page }: Action,
  pointer: Pointer,
  { document }: Handle,
  to: Point,
  motion: Parsed<'drag_element'>,
): Promise<boolean | undefined> {
  const { channel } = page.tab;
  // Left to itself, such a drag would follow the screen's pointer and not this one.
  const intercepted = pending<Protocol.Input.DragData>();
  using _listening = channel.on('Input.dragIntercepted', ({ data }) => intercepted.resolve(data));
  await using undo = new Undo();
  undo.add(() => channel.tell('Input.setInterceptDrags', { enabled: false }));
  undo.add(() => void document.call('unguard').catch(unlessGone));
  await page.ask(channel.send('Input.setInterceptDrags', { enabled: true }));

  await pointer.press();
  if ((await page.call(document, 'verdict')).press !== 'landed')
    throw new HolmError(
      'failed',
      'The element moved or was covered just as it was pressed. Nothing was dragged.',
    );
  let data: Protocol.Input.DragData | undefined;
  const send = (type: 'dragEnter' | 'dragOver' | 'drop', at: Point): Promise<unknown> =>
    data ? page.ask(channel.send('Input.dispatchDragEvent', { type, ...at, data })) : Promise.resolve();
  // Pages decide where a thing would land a frame or two behind the pointer, so it lingers at the end.
  for (const point of [...pointer.courseTo(to, motion), to, to]) {
    await Promise.all([data ? send('dragOver', point) : pointer.move(point), page.deadline.pass(STEP_MS)]);
    if (data || !(await page.call(document, 'verdict')).dragging) continue;
    data = await page.deadline.race(within(HAND_OVER_WITHIN_MS, intercepted.promise));
    await send('dragEnter', point);
  }
  if (!data) return pointer.release(to).then(() => undefined);
  await send('drop', to);
  await page.call(document, 'react', 0).catch(unlessGone);
  await pointer.release(to);
  return (await page.call(document, 'verdict').catch(unlessGone))?.dropped ?? true;
}
