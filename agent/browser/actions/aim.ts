import type { Aim, Obstacle, Point } from '../page-api.ts';
import type { Handle, PageDocument } from '../page-document.ts';
import type { Action, Obstruction } from './action.ts';

/** Where it lies is tried first. The ends get an element out from under a header or a footer that stays put. */
const SCROLLS = [undefined, 'center', 'end', 'start'] as const;

export interface Aimed {
  /** In the element's own frame, and in the tab. */
  inner: Point;
  point: Point;
}

interface Blocked {
  obstacle: Obstacle;
  where: PageDocument;
}

/** A point where input would reach the element, through every frame around it. */
export async function aimAt(
  action: Action,
  element: Handle,
  use: Aim['use'],
  scrolls: readonly Aim['scroll'][] = SCROLLS,
): Promise<Aimed | Obstruction> {
  const failures: Blocked[] = [];
  for (const scroll of scrolls) {
    if (scroll) await action.markScroll(element);
    const outcome = await tryAim(action, element, { use, scroll });
    if ('point' in outcome) return outcome;
    failures.push(outcome);
    if (!outcome.obstacle.scroll) break;
  }
  const { obstacle, where } = (failures.find((each) => !each.obstacle.scroll) ??
    failures[1] ??
    failures[0]) as Blocked;
  return action.obstruction(element, obstacle, where);
}

async function tryAim({ page }: Action, { document, id }: Handle, aim: Aim): Promise<Aimed | Blocked> {
  const inner = await page.call(document, 'aim', id, aim);
  if ('why' in inner) return { obstacle: inner, where: document };
  let point = inner;
  for (let { owner } = document; owner; { owner } = owner.document) {
    // A scroll reaches the process of another site a frame later.
    if (aim.scroll) await page.call(owner.document, 'react', 0);
    const outer = await page.call(owner.document, 'passThrough', owner.id, point);
    if ('why' in outer) return { obstacle: outer, where: owner.document };
    point = outer;
  }
  return { inner, point };
}
