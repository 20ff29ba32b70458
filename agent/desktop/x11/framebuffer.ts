import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Extensions } from 'x11';
import { log } from '../../../shared/log.ts';
import type { Rect } from '../../../shared/ops/screen.ts';
import { Undo } from '../../../shared/undo.ts';
import type { Framebuffer } from '../display.ts';
import { blank, bytesOf, type Picture } from '../picture.ts';
import type { Connection } from './connection.ts';

const Z_PIXMAP = 2;
const ALL_PLANES = 0xffff_ffff;

interface Segment {
  shm: Extensions['shm'];
  id: number;
  fd: number;
  pixels: Uint32Array;
}

/** The root window's pixels, through MIT-SHM where a segment can be attached, and its DAMAGE. */
export async function x11Framebuffer(
  x: Connection,
  { damage }: Pick<Extensions, 'damage'>,
): Promise<Framebuffer> {
  damage.Create(x.client.AllocID(), x.root, damage.ReportLevel.RawRectangles);
  const segment = await attachSegment(x);
  return {
    onDraw: (listener: (area: Rect) => void) =>
      x.onEvent((event) => {
        if (event.name !== 'DamageNotify') return;
        const { area } = event;
        if (area.w > 0 && area.h > 0)
          listener({ at: { x: area.x, y: area.y }, width: area.w, height: area.h });
      }),

    async read(top: number, height: number): Promise<Picture> {
      const { width } = x.size;
      if (segment && width * height <= segment.pixels.length) {
        const { shm, id, fd } = segment;
        await x.ask((reply) =>
          shm.GetImage(x.root, 0, top, width, height, ALL_PLANES, Z_PIXMAP, id, 0, reply),
        );
        const pixels = segment.pixels.subarray(0, width * height);
        readSync(fd, pixels, { position: 0 });
        return { width, height, pixels };
      }
      const { data } = await x.ask<{ data: Buffer }>((reply) =>
        x.client.GetImage(Z_PIXMAP, x.root, 0, top, width, height, ALL_PLANES, reply),
      );
      const picture = blank({ width, height });
      bytesOf(picture.pixels).set(data);
      return picture;
    },
  };
}

/** A file in /dev/shm that both sides have open. It is ours, not the package's, so that it can be closed once the server is gone. */
async function attachSegment(x: Connection): Promise<Segment | undefined> {
  const path = `/dev/shm/holm-screen-${randomUUID()}`;
  await using undo = new Undo();
  try {
    const shm = await x.extension('shm');
    const fd = openSync(path, 'wx+', 0o600);
    undo.add(() => closeSync(fd));
    unlinkSync(path);
    const pixels = blank(x.size).pixels;
    // Writing claims the pages now. On a /dev/shm that fills up later, the server's own write would fault.
    writeFileSync(fd, pixels);
    const id = x.client.AllocID();
    await x.ask((reply) => shm.AttachFd(id, fd, false, reply));
    undo.keep();
    x.lost.addEventListener('abort', () => closeSync(fd));
    return { shm, id, fd, pixels };
  } catch (error) {
    x.lost.throwIfAborted();
    log('screenshots go through the socket, as shared memory is not available', error);
    return undefined;
  }
}
