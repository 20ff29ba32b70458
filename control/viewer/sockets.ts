import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { HolmError } from '../../shared/errors.ts';
import { hangUp } from '../../shared/link/framing.ts';
import { HEARTBEAT_MS, type News, REFUSED_CODE } from '../../shared/viewer/news.ts';
import { ticketFor } from '../../shared/viewer/pass.ts';
import type { Fleet } from '../boxes/fleet.ts';
import { Connection, reasonOf } from '../rest/connection.ts';
import type { Settings } from '../settings.ts';
import { type Admission, admit, VIEWER_ROUTE } from './admit.ts';
import { TICKET_MS } from './links.ts';

const RENEW_EVERY_MS = 60_000;
const SILENT_FOR_MS = 30_000;
const MAX_GOODBYE_BYTES = 1024;

/** A viewer's two sockets: RFB, and the news for its page. */
export function addViewerSockets(app: FastifyInstance, fleet: Fleet, settings: Settings): void {
  /** `prepare` runs before the upgrade, and may refuse it. What it returns takes the socket. */
  function serve(
    name: string,
    prepare: (admission: Admission, request: FastifyRequest) => Promise<(socket: WebSocket) => void>,
  ): void {
    const takers = new WeakMap<FastifyRequest, (socket: WebSocket) => void>();
    const preHandler = async (request: FastifyRequest): Promise<void> => {
      if (!request.ws) throw new HolmError('bad_request', 'This address is a WebSocket.');
      takers.set(request, await prepare(await admit(request, fleet.key, settings), request));
    };
    const config = { open: true, any_origin: true };
    app.get(
      `${VIEWER_ROUTE}/${name}`,
      { schema: { hide: true }, websocket: true, config, preHandler },
      (socket, request) => {
        keepAlive(socket);
        takers.get(request)?.(socket);
      },
    );
  }

  serve('socket', async ({ pass, ticket, mode }, request) => {
    if (pass instanceof HolmError) throw pass;
    const call = {
      op: 'viewer_connect',
      input: { ticket, mode },
      box: pass.box,
      screen: pass.screen,
    } as const;
    const connection = await new Connection(fleet.links, call, { binary: true }).openFor(request);
    return (socket) => connection.attach(socket);
  });
  serve('events', async (admission, request) => (socket) => {
    if (admission.pass instanceof HolmError) hearNoMore(request);
    tellNews(socket, admission, fleet);
  });
}

/** A page cannot see why a handshake failed, so this socket opens first, and gives the reason as it closes. */
function tellNews(socket: WebSocket, { pass, ticket }: Admission, { links, key }: Fleet): void {
  const closeCode = (error: unknown): number => REFUSED_CODE + HolmError.from(error).status;
  if (pass instanceof HolmError) {
    hangUp(socket, closeCode(pass), reasonOf(pass));
    return;
  }
  const call = { op: 'viewer_follow', input: { ticket }, box: pass.box, screen: pass.screen } as const;
  new Connection(links, call, { closeCode }).attach(socket);
  const tell = (news: News): void => socket.send(JSON.stringify(news));
  const renew = async (): Promise<void> => {
    const expires_at_ms = Date.now() + TICKET_MS;
    if (pass.expires_at_ms < expires_at_ms)
      tell({ ticket: await ticketFor(key.private_key, { ...pass, expires_at_ms }) });
  };
  every(HEARTBEAT_MS, socket, () => tell({}));
  every(RENEW_EVERY_MS, socket, renew);
  void renew();
}

/** A socket that is closing still gathers whole messages, and a stranger has nothing to say but goodbye. */
function hearNoMore({ raw: { socket } }: FastifyRequest): void {
  const limit = socket.bytesRead + MAX_GOODBYE_BYTES;
  socket.on('data', () => socket.bytesRead > limit && socket.destroy());
}

/** Proxies close a socket that is quiet. And a person whose network has gone must not seem to be there still. */
function keepAlive(socket: WebSocket): void {
  let heard_ms = performance.now();
  socket.on('pong', () => (heard_ms = performance.now()));
  every(HEARTBEAT_MS, socket, () =>
    performance.now() - heard_ms > SILENT_FOR_MS ? socket.terminate() : socket.ping(),
  );
}

function every(ms: number, socket: WebSocket, work: () => unknown): void {
  const timer = setInterval(work, ms);
  socket.once('close', () => clearInterval(timer));
}
