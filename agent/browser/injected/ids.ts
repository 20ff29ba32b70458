import type { Id } from '../page-api.ts';

const ids = new WeakMap<Element, Id>();
const elements = new Map<Id, WeakRef<Element>>();
const collected = new FinalizationRegistry<Id>((id) => elements.delete(id));
let count = 0;

/** An id belongs to one element for life. */
export function idOf(element: Element): Id {
  let id = ids.get(element);
  if (id === undefined) {
    id = ++count;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/** The element, while it is in the document. */
export function living(id: Id): Element | undefined {
  const element = elements.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

/** The element, in the document or not. */
export function elementOf(id: Id): Element {
  const element = elements.get(id)?.deref();
  if (!element) throw new Error('The element was removed from the page.');
  return element;
}
