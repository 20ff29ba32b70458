import type { Deadline } from '../../shared/deadline.ts';
import { Connection } from '../desktop/x11/connection.ts';

const SLATE_BLUE = 0x3b4f6b;

/** Colours the desktop. The usual tool for this, xsetroot, would bring a C preprocessor into the image. */
export async function paintBackground(screen: number, deadline: Deadline): Promise<void> {
  const x = await Connection.open(screen, deadline);
  try {
    x.client.ChangeWindowAttributes(x.root, { backgroundPixel: SLATE_BLUE });
    x.client.ClearArea(x.root, 0, 0, x.size.width, x.size.height, 0);
    await deadline.race(x.flush());
  } finally {
    x.close();
  }
}
