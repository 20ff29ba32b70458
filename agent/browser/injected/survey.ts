import { observe } from './changes.ts';
import { idOf } from './ids.ts';
import { adoptClosedRoot, allRoots, isFrame, shadowOf } from './tree.ts';

// A script cannot see into a closed shadow root or another site's frame. DevTools can, given the element.

const MAX_SUSPECTS = 1000;
const CAN_HOST = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

const cleared = new WeakSet<Element>();

/** The ids of the frames as JSON, then those frames, then elements that may have a closed root. */
export function survey(): [string, ...Element[]] {
  const frames: Element[] = [];
  const likely: Element[] = [];
  const possible: Element[] = [];
  for (const root of allRoots()) {
    observe(root);
    for (const element of root.querySelectorAll('*')) {
      const tag = element.localName;
      if (isFrame(element)) frames.push(element);
      else if (shadowOf(element)) continue;
      else if (tag.includes('-')) {
        if (!cleared.has(element) && element.matches(':defined')) likely.push(element);
      } else if (!CAN_HOST.test(tag)) continue;
      else if (isEmptyYetDrawn(element)) likely.push(element);
      else if (!cleared.has(element)) possible.push(element);
    }
  }
  const suspects = [...likely, ...possible].slice(0, MAX_SUSPECTS);
  for (const suspect of suspects) cleared.add(suspect);
  return [JSON.stringify(frames.map(idOf)), ...frames, ...suspects];
}

/** Such an element can be given a root at any time, so it is asked about again and again. */
function isEmptyYetDrawn(element: Element): boolean {
  if (element.firstElementChild || element.textContent?.trim()) return false;
  return element.getBoundingClientRect().height > 0;
}

/** Takes a node from DevTools: a closed root, or an element that is in no tree. */
export function take(node: ShadowRoot | Element): number {
  if (node instanceof Element) return idOf(node);
  adoptClosedRoot(node);
  return idOf(node.host);
}
