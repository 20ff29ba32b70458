import type { Deadline } from '../../../shared/deadline.ts';
import type { Display } from '../display.ts';
import { Connection } from './connection.ts';
import { x11Framebuffer } from './framebuffer.ts';
import { X11Keyboard } from './keyboard.ts';
import { x11Pointer } from './pointer.ts';
import { X11Selections } from './selections.ts';
import { X11TopLevels } from './top-levels.ts';
import { X11Windows } from './windows.ts';

/** Connects to a running X server, and undoes what an earlier agent left pressed or mapped there. */
export async function connectX11(display_number: number, deadline: Deadline): Promise<Display> {
  const x = await Connection.open(display_number, deadline);
  try {
    return await deadline.race(assemble(x));
  } catch (error) {
    x.close();
    throw error;
  }
}

async function assemble(x: Connection): Promise<Display> {
  const [xtest, damage, fixes, xkb, res] = await Promise.all([
    x.extension('xtest'),
    x.extension('damage'),
    x.extension('fixes'),
    x.extension('xkb'),
    x.extension('res'),
    x.internAtoms(),
  ]);
  const windows = new X11Windows(x, { res });
  const pointer = x11Pointer(x, { xtest, fixes });
  const keyboard = new X11Keyboard(x, { xtest, xkb }, windows);
  pointer.reset();
  await keyboard.reset();
  return {
    get size() {
      return x.size;
    },
    lost: x.lost,
    pointer,
    keyboard,
    framebuffer: await x11Framebuffer(x, { damage }),
    selections: new X11Selections(x, { fixes }),
    windows,
    top_levels: new X11TopLevels(x, windows),
    flush: () => x.flush(),
    close: () => x.close(),
  };
}
