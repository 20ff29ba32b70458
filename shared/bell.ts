/** Lets async loops wait for a change of state. */
export class Bell {
  #next: Pending<void> | undefined;

  next(): Promise<void> {
    this.#next ??= pending();
    return this.#next.promise;
  }

  ring(): void {
    this.#next?.resolve();
    this.#next = undefined;
  }
}

interface Pending<T> {
  promise: Promise<T>;
  resolve(value: T): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function pending<T>(): Pending<T> {
  let resolve: Pending<T>['resolve'] = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
