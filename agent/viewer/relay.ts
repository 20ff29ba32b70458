import { once } from 'node:events';
import { connect } from 'node:net';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { framed, Unframer } from '../../shared/link/framing.ts';
import type { ViewerMode } from '../../shared/ops/takeover.ts';
import { vncSocketOf } from '../../shared/screen-layout.ts';
import { MAX_PASTE_BYTES } from '../../shared/viewer/news.ts';
import type { ViewerPass } from '../../shared/viewer/pass.ts';
import type { ScreenContext } from '../handler.ts';
import { admit } from './admission.ts';
import { Hands } from './hands.ts';
import { RfbReader, type Said } from './rfb.ts';

const MAX_VIEWERS = 50;
/** The largest paste, and room for what is sent along with it. */
const MAX_MESSAGE_BYTES = MAX_PASTE_BYTES + 64 * 1024;

/** One viewer's RFB. The VNC server only ever sends pictures: input goes to `Hands`, or for a watcher nowhere. */
export async function relayScreen(
  pass: ViewerPass,
  mode: ViewerMode,
  context: ScreenContext,
): Promise<Record<string, never>> {
  const { body, output, custody, deadline, desktop, screen } = context;
  if (!body || !output) throw new HolmError('bad_request', 'A viewer streams both ways.');
  const check = (): void => admit(pass, mode, custody);
  check();
  if (custody.viewers[mode === 'view' ? 'watching' : 'driving'] >= MAX_VIEWERS)
    throw new HolmError('unavailable', `${MAX_VIEWERS} viewers are connected, which is the limit.`);
  using _counted = custody.connect(mode);
  using hands = mode === 'control' ? new Hands(desktop.display, deadline) : undefined;
  const server = connect(vncSocketOf(screen)).on('error', () => {});
  using _closing = { [Symbol.dispose]: () => void server.destroy() };
  await deadline.race(once(server, 'connect')).catch((error) => {
    throw new HolmError(
      'screen_unavailable',
      `The screen's VNC server does not answer: ${messageOf(error)}.`,
    );
  });

  async function obey(said: Said): Promise<void> {
    check();
    if ('for_server' in said) await new Promise((sent) => server.write(said.for_server, sent));
    else if ('key' in said) await hands?.key(said.key, said.down);
    else if ('pointer' in said) await hands?.pointer(said.pointer, said.buttons);
    else await hands?.copy(said.text);
  }

  let obeying: Promise<unknown> = Promise.resolve();
  const listen = async (): Promise<void> => {
    const [messages, reader] = [new Unframer(MAX_MESSAGE_BYTES), new RfbReader()];
    for await (const piece of body) {
      for (const message of messages.take(piece)) {
        for (const said of reader.take(message)) {
          if (server.destroyed) return;
          obeying = obey(said);
          await obeying;
        }
      }
    }
  };
  const show = async (): Promise<void> => {
    await output('stdout', framed(new Uint8Array()));
    for await (const piece of server) {
      check();
      await output('stdout', framed(piece));
    }
  };
  const watch = async (): Promise<void> => {
    for (; !server.destroyed; await custody.bell.next()) check();
  };
  try {
    await deadline.race(Promise.race([listen(), show(), watch()]));
    return {};
  } finally {
    server.destroy();
    // A key that is on its way down has to be there before the hands let go.
    if (hands) await obeying.catch(() => {});
  }
}
