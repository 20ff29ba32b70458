import { HolmError } from '../../shared/errors.ts';
import type { Memory } from './memory.ts';
import type { Id } from './page-api.ts';
import type { Handle, PageDocument } from './page-document.ts';
import type { Tab } from './tab.ts';

/** Numbers are reserved on disk this many at a time. */
const RESERVE = 500;

/** The references of one browser. Numbers are never used again, in any tab, so an old one cannot hit a new element. */
export class Refs {
  readonly #handles = new Map<number, Handle & { tab: Tab }>();
  readonly #numbers = new Map<PageDocument, Map<Id, number>>();
  readonly #first: number;
  #next: number;

  constructor(private readonly memory: Memory) {
    this.#first = this.#next = memory.saved.next_ref;
  }

  static numberIn(query: string): number | undefined {
    const digits = /^\s*@e(\d+)\s*$/.exec(query)?.[1];
    return digits === undefined ? undefined : Number(digits);
  }

  /** The reference that an element has been given, if any. */
  known({ document, id }: Handle): string | undefined {
    const number = this.#numbers.get(document)?.get(id);
    return number === undefined ? undefined : `e${number}`;
  }

  of(tab: Tab, handle: Handle): string {
    const known = this.known(handle);
    if (known) return known;
    const number = this.#next++;
    if (this.#next > this.memory.saved.next_ref) this.memory.keep({ next_ref: number + RESERVE });
    const { document, id } = handle;
    if (!document.ended.aborted) {
      this.#numbersIn(document).set(id, number);
      this.#handles.set(number, { document, id, tab });
    }
    return `e${number}`;
  }

  /** The element, in whichever tab, while its page lasts. */
  peek(number: number): Handle | undefined {
    return this.#handles.get(number);
  }

  resolve(number: number, tab: Tab): Handle {
    const handle = this.#handles.get(number);
    if (handle?.tab === tab) return handle;
    const ref = `@e${number}`;
    if (handle) {
      throw new HolmError(
        'bad_request',
        `${ref} is in tab ${handle.tab.id}, and this call is for ${tab.id}. Name that tab.`,
      );
    }
    if (number === 0 || number >= this.#next)
      throw new HolmError(
        'not_found',
        `No snapshot has given out ${ref}. Take one, and use a reference from it.`,
      );
    const story =
      number < this.#first ? 'the browser or its agent has restarted' : 'its page has navigated or closed';
    throw new StaleRef(`${ref} is stale: ${story} since it was given out. Take a new snapshot.`);
  }

  #numbersIn(document: PageDocument): Map<Id, number> {
    const known = this.#numbers.get(document);
    if (known) return known;
    const numbers = new Map<Id, number>();
    this.#numbers.set(document, numbers);
    document.ended.addEventListener('abort', () => {
      for (const number of numbers.values()) this.#handles.delete(number);
      this.#numbers.delete(document);
    });
    return numbers;
  }
}

export class StaleRef extends HolmError {
  constructor(message: string) {
    super('not_found', message);
  }
}
