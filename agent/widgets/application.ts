import type { Variant } from 'dbus-next';
import { spellDuration } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { Connection, type Reference, type Request, unlessRefused } from './connection.ts';

const SILENCE_MS = 5000;
const PING: Request = ['org.a11y.atspi.Accessible.GetRole'];

export interface Toolkit {
  kind: 'gtk4' | 'qt' | 'other';
  /** Where it takes connections of its own, if it does. */
  address?: string;
}

/** An application has stopped answering. */
export class Silence extends HolmError {
  constructor({ name, pid }: Application) {
    super(
      'timeout',
      `The application ${JSON.stringify(name)} (pid ${pid}) has not answered for ${spellDuration(SILENCE_MS)}: it is busy or has hung. Wait, or end it with "kill -9 ${pid}".`,
    );
  }
}

/** One program's side of AT-SPI. Once it has gone silent, every request fails at once until it answers again. */
export class Application {
  /** What a caller knows it by: its windows' class. */
  name = '';
  readonly #waiting = new Set<(silence: Silence) => void>();
  #watchdog: NodeJS.Timeout | undefined;
  #silent = false;
  #toolkit: Toolkit | undefined;

  constructor(
    private readonly connection: Connection,
    readonly root: Reference,
    readonly pid: number,
  ) {}

  /** Resolves with undefined where the object has gone, or has no such method. */
  ask<Reply>(path: string, request: Request, connection = this.connection): Promise<Reply | undefined> {
    if (this.#silent) return Promise.reject(new Silence(this));
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.#watchdog ??= setTimeout(() => this.#giveUp(), SILENCE_MS);
      const heard = (): void => {
        this.#waiting.delete(reject);
        this.#heard();
      };
      connection
        .call<Reply>([this.root[0], path], request)
        .catch(unlessRefused)
        .finally(heard)
        .then(resolve, reject);
    });
  }

  /** `name` is an AT-SPI interface and one of its properties, as in `Accessible.Name`. */
  async property<Value>(path: string, name: string): Promise<Value | undefined> {
    const [kind, property] = name.split('.');
    const request: Request = [
      'org.freedesktop.DBus.Properties.Get',
      'ss',
      `org.a11y.atspi.${kind}`,
      property,
    ];
    return (await this.ask<Variant<Value>>(path, request))?.value;
  }

  async toolkit(): Promise<Toolkit> {
    if (this.#toolkit) return this.#toolkit;
    const [, path] = this.root;
    const [name, version, address] = await Promise.all([
      this.property<string>(path, 'Application.ToolkitName'),
      this.property<string>(path, 'Application.Version'),
      // Asking this is also what makes GTK 3 keep the list that `Cache.GetItems` gives.
      this.ask<string>(path, ['org.a11y.atspi.Application.GetApplicationBusAddress']),
    ]);
    const gtk4 = name?.toLowerCase() === 'gtk' && !version?.startsWith('3.');
    this.#toolkit = {
      kind: gtk4 ? 'gtk4' : name === 'Qt' ? 'qt' : 'other',
      address: address?.startsWith('unix:path=') ? address : undefined,
    };
    return this.#toolkit;
  }

  /** Whether it has turned out to use this toolkit. Every walk asks first. */
  uses(kind: Toolkit['kind']): boolean {
    return this.#toolkit?.kind === kind;
  }

  /**
   * Asks for something that runs the application's own code. GTK 3 reads no more from a connection until
   * that code returns, which for a modal dialog is when it closes. So it gets a connection to spare.
   */
  async command(path: string, request: Request): Promise<boolean | undefined> {
    const { address } = await this.toolkit();
    using spare = address === undefined ? undefined : new Connection(address);
    return await this.ask<boolean>(path, request, spare);
  }

  /** Settles as a command does, or with true once a later request is answered: its code has reached an event loop. */
  orIdle(command: Promise<boolean | undefined>): Promise<boolean | undefined> {
    const later = this.toolkit().then(() => this.answers());
    return Promise.race([command, later.then(() => true)]);
  }

  /** False once it has ended. */
  async answers(): Promise<boolean> {
    return (await this.ask(this.root[1], PING)) !== undefined;
  }

  #heard(): void {
    this.#silent = false;
    if (this.#waiting.size > 0) return void this.#watchdog?.refresh();
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }

  #giveUp(): void {
    this.#watchdog = undefined;
    this.#silent = true;
    for (const reject of this.#waiting) reject(new Silence(this));
    this.#waiting.clear();
    // What is outstanding may never be answered, even by an application that recovers.
    const heard = (): void => this.#heard();
    this.connection.call(this.root, PING).then(heard, heard);
  }
}
