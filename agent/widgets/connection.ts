import type { EventEmitter } from 'node:events';
import { DBusError, Message, type MessageBus, sessionBus } from 'dbus-next';

/** An object on a bus: the name of its owner's connection, and its path. */
export type Reference = readonly [owner: string, path: string];

/** A method's full name; then, if it takes any, the signature of its arguments and the arguments. */
export type Request = readonly [method: string, signature?: string, ...body: unknown[]];

export const NOTHING = '/org/a11y/atspi/null';

/** One D-Bus connection, in raw messages: a proxy would cost an introspection for each widget. */
export class Connection implements Disposable {
  readonly #bus: MessageBus;
  #failure: unknown;

  constructor(address: string) {
    this.#bus = sessionBus({ busAddress: address });
    // Its types leave this event out.
    (this.#bus as EventEmitter).on('error', (error) => {
      this.#failure = error;
    });
  }

  /** Why it may be silent. A call on a connection that has failed never settles. */
  get failure(): unknown {
    return this.#failure;
  }

  /** Resolves with the reply's first value. */
  async call<Reply>([destination, path]: Reference, [method, signature, ...body]: Request): Promise<Reply> {
    const dot = method.lastIndexOf('.');
    const names = { interface: method.slice(0, dot), member: method.slice(dot + 1) };
    const reply = await this.#bus.call(new Message({ destination, path, ...names, signature, body }));
    return reply?.body[0] as Reply;
  }

  [Symbol.dispose](): void {
    this.#bus.disconnect();
  }
}

/** An object that has gone, or lacks an interface, answers with an error. That is no failure of the call. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof DBusError) return undefined;
  throw error;
}
