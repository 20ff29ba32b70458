import type { Boot } from '../../shared/boot.ts';
import type { Deadline } from '../../shared/deadline.ts';
import type { Desktop } from '../desktop/desktop.ts';
import type { Display } from '../desktop/display.ts';
import type { Program, Role } from './program.ts';

/** A display server that is up, for the programs that go with it. */
export interface Furnishing {
  screen: number;
  boot: Boot;
  server: Program;
  desktop: Desktop;
  /** Keeps a program running for as long as the server. It rejects when it gives up. */
  keep(name: Role['name'], argv: [string, ...string[]]): Promise<void>;
}

/** How a screen is set up on one kind of display server. */
export interface ServerSetup {
  /** The server's program. */
  name: Role['name'];
  start(role: Role, boot: Boot): Promise<Program>;
  /** Fails while the server is not up. */
  connect(screen: number, deadline: Deadline): Promise<Display>;
  /** Resolves once windows can open. */
  furnish(furnishing: Furnishing, deadline: Deadline): Promise<void>;
  /** It is asked before each start of the dock. */
  dock(screen: number): [string, ...string[]];
}
