import { readFileSync } from 'node:fs';
import { type Deadline, within } from '../../shared/deadline.ts';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { sessionBusOf } from '../screens/session-bus.ts';
import { Application } from './application.ts';
import { Connection, type Reference, type Request, unlessRefused } from './connection.ts';

const LAUNCHER: Reference = ['org.a11y.Bus', '/org/a11y/bus'];
const DAEMON: Reference = ['org.freedesktop.DBus', '/org/freedesktop/DBus'];
const DESKTOP: Reference = ['org.a11y.atspi.Registry', '/org/a11y/atspi/accessible/root'];
const ANSWER_WITHIN_MS = 10_000;
/** The time that the program behind a window gets to register, once. */
const REGISTER_WITHIN_MS = 10_000;
const TOOLKIT_LIBRARY = /\/lib(atk-bridge|gtk-4|Qt\dGui)/;
const POLL_MS = 40;

/** The applications that publish widgets on one screen. It connects when it is first asked. */
export class Registry {
  #connection: Promise<Connection> | undefined;
  #known = new Map<string, Application>();
  readonly #awaited = new Set<number>();

  constructor(private readonly screen: number) {}

  async applications(deadline: Deadline): Promise<Application[]> {
    this.#connection ??= this.#connect();
    const connecting = this.#connection;
    try {
      const connection = await deadline.race(connecting);
      const roots = await deadline.race(
        ask<Reference[]>(connection, DESKTOP, ['org.a11y.atspi.Accessible.GetChildren']),
      );
      const met = await deadline.race(Promise.all(roots.map((root) => this.#meet(connection, root))));
      const applications = met.filter((each) => each !== undefined);
      this.#known = new Map(applications.map((each) => [each.root[0], each]));
      return applications;
    } catch (error) {
      deadline.check();
      this.#connection = undefined;
      this.#known.clear();
      connecting.then((connection) => connection[Symbol.dispose]()).catch(() => {});
      throw new HolmError(
        'unavailable',
        `The accessibility bus of screen ${this.screen} does not work: ${messageOf(error)}. Try again, and restart the applications if their widgets are missing.`,
      );
    }
  }

  /** A window can show before its program has registered. Resolves with whether one of `pids` has since. */
  async welcome(pids: number[], deadline: Deadline): Promise<boolean> {
    const registered = [...this.#known.values()].map(({ pid }) => pid);
    const late = pids.filter((pid) => !this.#awaited.has(pid) && !registered.includes(pid));
    const end_ms = performance.now() + REGISTER_WITHIN_MS;
    while (late.some(mayRegister) && performance.now() < end_ms) {
      await deadline.pass(POLL_MS);
      if ((await this.applications(deadline)).some(({ pid }) => late.includes(pid))) return true;
    }
    for (const pid of late) this.#awaited.add(pid);
    return false;
  }

  async #connect(): Promise<Connection> {
    using session = new Connection(sessionBusOf(this.screen));
    return new Connection(await ask<string>(session, LAUNCHER, ['org.a11y.Bus.GetAddress']));
  }

  async #meet(connection: Connection, root: Reference): Promise<Application | undefined> {
    const known = this.#known.get(root[0]);
    if (known) return known;
    const request: Request = ['org.freedesktop.DBus.GetConnectionUnixProcessID', 's', root[0]];
    const pid = await ask<number>(connection, DAEMON, request).catch(unlessRefused);
    return pid === undefined ? undefined : new Application(connection, root, pid);
  }
}

async function ask<Reply>(connection: Connection, object: Reference, request: Request): Promise<Reply> {
  const reply = await within(ANSWER_WITHIN_MS, connection.call<Reply>(object, request));
  if (reply === undefined) throw connection.failure ?? new Error('it does not answer');
  return reply;
}

function mayRegister(pid: number): boolean {
  try {
    return TOOLKIT_LIBRARY.test(readFileSync(`/proc/${pid}/maps`, 'latin1'));
  } catch {
    return false;
  }
}
