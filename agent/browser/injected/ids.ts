import type { Id } from '../page-api.ts';
import { isRecycled, type Row, rowOf } from './rows.ts';

const ids = new WeakMap<Element, Id>();
const elements = new Map<Id, WeakRef<Element>>();
const rows = new Map<Id, Row | undefined>();
const collected = new FinalizationRegistry<Id>((id) => {
  elements.delete(id);
  rows.delete(id);
});
let count = 0;

/** An id belongs to one element for life. An element whose row passes to another record gets a new one. */
export function idOf(element: Element): Id {
  let id = ids.get(element);
  if (id === undefined || recycledFrom(id) !== undefined) {
    id = ++count;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/** Ties an id to the record that its row shows now. Call it when a caller is told of the element. */
export function noteRow(id: Id): void {
  if (recycledFrom(id) === undefined) rows.set(id, rowOf(elementOf(id)));
}

export function recycledFrom(id: Id): string | undefined {
  const row = rows.get(id);
  return row && living(id) && isRecycled(row) ? row.mark : undefined;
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
