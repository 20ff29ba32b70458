import type { Deadline } from '../../../shared/deadline.ts';
import { Connection } from '../x11/connection.ts';
import { X11TopLevels } from '../x11/top-levels.ts';
import { X11Windows } from '../x11/windows.ts';

interface X11Side {
  x: Connection;
  windows: X11Windows;
  top_levels: X11TopLevels;
}

/** What only an X11 client can ask of X11 windows. XWayland starts on demand, so this connects only when asked. */
export class XWayland {
  #side: X11Side | undefined;

  constructor(
    private readonly screen: number,
    private readonly lost: AbortSignal,
  ) {
    lost.addEventListener('abort', () => this.#side?.x.close());
  }

  async connect(deadline: Deadline): Promise<X11Side> {
    if (this.#side && !this.#side.x.lost.aborted) return this.#side;
    const x = await Connection.open(this.screen, deadline);
    try {
      const [res] = await deadline.race(Promise.all([x.extension('res'), x.internAtoms()]));
      this.lost.throwIfAborted();
      if (this.#side?.x.lost.aborted === false) return this.#side;
      const windows = new X11Windows(x, { res });
      this.#side = { x, windows, top_levels: new X11TopLevels(x, windows) };
      return this.#side;
    } finally {
      if (this.#side?.x !== x) x.close();
    }
  }
}
