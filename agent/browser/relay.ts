import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { CALL_OVER, HolmError, messageOf } from '../../shared/errors.ts';
import { framed, hangUp, messagesOf, sendMessage, Unframer } from '../../shared/link/framing.ts';
import { SOCKET_OPTIONS } from '../../shared/link/protocol.ts';
import type { devtoolsOps } from '../../shared/ops/devtools.ts';
import type { Output, Parsed } from '../../shared/ops/table.ts';
import { FIRST_DEBUGGING_PORT } from '../../shared/screen-layout.ts';
import type { Handlers, ScreenContext } from '../handler.ts';
import type { Browser } from './browser.ts';
import { DEBUGGING_HOST } from './cdp.ts';
import { Screening } from './screening.ts';

// Other people's DevTools clients. Chromium's port is never published, so all that they send comes
// through here, and Chromium sees a client on its own loopback with no Origin.

/** The clients that have told a browser where to save downloads, and are still connected. */
const redirecting = new WeakMap<Browser, Set<WebSocket>>();

export const relayHandlers: Handlers<keyof typeof devtoolsOps> = {
  devtools_discover: passOn,
  devtools_request: passOn,
  devtools_connect: relay,
};

function hostOf(screen: number): string {
  return `${DEBUGGING_HOST}:${FIRST_DEBUGGING_PORT + screen}`;
}

function passOn(
  { method, path }: Parsed<'devtools_request'>,
  { screen, deadline }: ScreenContext,
): Promise<Output<'devtools_request'>> {
  const reply = new Promise<Output<'devtools_request'>>((resolve, reject) => {
    const options = { method, path, agent: false, signal: deadline.signal };
    request(`http://${hostOf(screen)}`, options, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode ?? 500, text: body }), reject);
    })
      .on('error', reject)
      .end();
  });
  return deadline.race(reply);
}

async function relay(
  { target }: Parsed<'devtools_connect'>,
  context: ScreenContext,
): Promise<Output<'devtools_connect'>> {
  const { body, output, deadline, browser, custody, screen } = context;
  if (!body || !output) throw new HolmError('bad_request', 'A DevTools connection streams both ways.');
  const socket = new WebSocket(await addressOf(target, context), SOCKET_OPTIONS);
  socket.on('error', () => {});
  // Chromium undoes a client's settings as the client leaves, so ours are made again only after that.
  socket.once('close', () => restoreDownloads(browser, socket));
  try {
    const opened = once(socket, 'open').catch((error) => {
      if (target === undefined) throw error;
      const why = `Chromium has no target ${target} (${messageOf(error)}). /json/list shows those it has.`;
      throw new HolmError('not_found', why);
    });
    await deadline.race(opened);
    const answers = messagesOf(socket);
    const screening = new Screening(
      custody,
      screen,
      (command) => sendMessage(socket, command),
      (answer) => output('stdout', framed(answer)),
    );
    const passHeld = async (): Promise<void> => {
      for (;;) await deadline.race(custody.bell.next()).then(() => screening.catchUp());
    };
    const passAnswers = async (): Promise<void> => {
      await output('stdout', framed(new Uint8Array()));
      for await (const answer of answers) await screening.answer(answer);
    };
    await deadline.race(
      Promise.race([passAnswers(), passHeld(), passCommands(body, socket, screening, context)]),
    );
    return {};
  } finally {
    deadline.abort(CALL_OVER);
    hangUp(socket);
  }
}

/** The browser's id changes when it restarts, so an address that was given out earlier does not choose it. */
async function addressOf(target: string | undefined, context: ScreenContext): Promise<string> {
  if (target !== undefined) return `ws://${hostOf(context.screen)}/devtools/page/${target}`;
  const version = await passOn({ method: 'GET', path: '/json/version' }, context);
  return JSON.parse(version.text).webSocketDebuggerUrl;
}

/** Each command of each client passes this loop, whole, on its way to Chromium. */
async function passCommands(
  body: AsyncIterable<Uint8Array>,
  socket: WebSocket,
  screening: Screening,
  { browser, desktop }: ScreenContext,
): Promise<void> {
  const commands = new Unframer();
  for await (const piece of body) {
    for (const command of commands.take(piece)) {
      if (command.includes('.setDownloadBehavior"'))
        redirecting.set(browser, (redirecting.get(browser) ?? new Set<WebSocket>()).add(socket));
      desktop.expectDrawing();
      await screening.command(command);
    }
  }
}

function restoreDownloads(browser: Browser, leaving: WebSocket): void {
  const clients = redirecting.get(browser);
  if (clients?.delete(leaving) && clients.size === 0) browser.downloads.listen();
}
