import { rmSync } from 'node:fs';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { AGENT_PORT, type Boot } from '../shared/boot.ts';
import type { RawCall } from '../shared/call.ts';
import { HolmError } from '../shared/errors.ts';
import { dismiss, LINK_PATH, SOCKET_OPTIONS, TOKEN_HEADER } from '../shared/link/protocol.ts';
import { serveLink } from '../shared/link/serve.ts';
import { checkToken } from '../shared/link/token.ts';
import { PAUSING } from './upkeep.ts';

const NO_ROUTE = new HolmError('not_found', `A box's agent answers only a WebSocket at ${LINK_PATH}.`);

/** Accepts links at `address`: a TCP port, or the path of a unix socket. */
export function listen(
  address: string | undefined,
  boot: Boot,
  answer: (call: RawCall) => Promise<unknown>,
): void {
  const sockets = new WebSocketServer({ ...SOCKET_OPTIONS, noServer: true });

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    if (request.url?.split('?')[0] !== LINK_PATH) throw NO_ROUTE;
    const token = request.headers[TOKEN_HEADER]?.toString();
    await checkToken(token, boot.public_key, { box: boot.id, scope: 'link' });
    sockets.handleUpgrade(request, socket, head, (link) => serveLink(link, (call) => answerOn(link, call)));
  }

  function answerOn(link: WebSocket, call: RawCall): Promise<unknown> {
    // A frozen box keeps its sockets open. Without theirs, other processes look at its state before they call.
    if (call.op === 'let_go')
      for (const other of sockets.clients) if (other !== link) dismiss(other, PAUSING);
    return answer(call);
  }

  const server = createServer((_request, response) => {
    response.writeHead(NO_ROUTE.status, { 'content-type': 'application/json' }).end(JSON.stringify(NO_ROUTE));
  });
  server.on('upgrade', (request, socket, head) => {
    // A caller may hang up while its token is being checked.
    socket.on('error', () => socket.destroy());
    upgrade(request, socket, head).catch((error) => refuse(socket, HolmError.from(error)));
  });

  if (address?.startsWith('/')) {
    rmSync(address, { force: true });
    server.listen(address);
  } else {
    server.listen(Number(address || AGENT_PORT));
  }
}

function refuse(socket: Duplex, error: HolmError): void {
  const body = JSON.stringify(error);
  const lines = [
    `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}`,
    'connection: close',
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(body)}`,
    '',
    body,
  ];
  socket.end(lines.join('\r\n'), () => socket.destroy());
}
