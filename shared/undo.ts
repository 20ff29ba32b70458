import { log } from './log.ts';

/**
 * Undo steps for work that may fail halfway. Declared with `await using`, it runs them once, newest
 * first, unless `keep` was called. A step that fails is logged, and the rest still run.
 */
export class Undo implements AsyncDisposable {
  #steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** The work succeeded: nothing is to be undone. */
  keep(): void {
    this.#steps = [];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const step of this.#steps.splice(0).reverse()) {
      try {
        await step();
      } catch (error) {
        log('could not clean up', error);
      }
    }
  }
}
