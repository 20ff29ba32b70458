import { once } from 'node:events';
import { request } from 'node:http';
import { WebSocket } from 'ws';

// fetch will not send a Host of our choosing.
export async function ask(url, options = {}) {
  const [response] = await once(request(url, { agent: false, ...options }).end(), 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  const json = response.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, text, json };
}

/** A bare DevTools client. A refused upgrade gives its status and error instead. */
export function dial(url, options = {}) {
  const socket = new WebSocket(url, { maxPayload: 0, ...options });
  const closed = new Promise((resolve) =>
    socket.once('close', (code, reason) => resolve({ code, reason: String(reason) })),
  );
  const waiting = new Map();
  socket.on('message', (data) => {
    const answer = JSON.parse(data);
    waiting.get(answer.id)?.(answer);
  });
  const send = (method, params) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      socket.send(JSON.stringify({ id, method, params }));
    });
  return new Promise((resolve, reject) => {
    socket.on('error', reject);
    socket.on('open', () =>
      resolve({ status: 101, socket, send, closed, [Symbol.dispose]: () => socket.terminate() }),
    );
    socket.on('unexpected-response', async (_, response) =>
      resolve({ status: response.statusCode, json: JSON.parse(Buffer.concat(await response.toArray())) }),
    );
  });
}
