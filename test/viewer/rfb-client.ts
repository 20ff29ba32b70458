import { once } from 'node:events';
import { WebSocket } from 'ws';

/** The socket that a viewer's link stands for. */
export function socketOf(link, mode = 'view') {
  const { origin, pathname, search } = new URL(link);
  return `${origin.replace(/^http/, 'ws')}${pathname}/socket${search}&mode=${mode}`;
}

/** A bare RFB client, past its handshake. It rejects with the HTTP status and body of a refusal. */
export async function connectRfb(url, options) {
  const socket = new WebSocket(url, ['binary'], options);
  let held = Buffer.alloc(0);
  socket.on('message', (piece) => (held = Buffer.concat([held, piece])));
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await new Promise((resolve, reject) => {
    socket.once('open', resolve).on('error', reject);
    socket.once('unexpected-response', async (_, response) => {
      reject(
        Object.assign(new Error(Buffer.concat(await response.toArray())), { status: response.statusCode }),
      );
      socket.terminate();
    });
  });
  async function read(count) {
    while (held.length < count) {
      if (!(await Promise.race([once(socket, 'message'), closed.then(() => false)])))
        throw new Error('It closed.');
    }
    const bytes = held.subarray(0, count);
    held = held.subarray(count);
    return bytes;
  }
  const send = (...parts) => socket.send(Buffer.concat(parts.map((part) => Buffer.from(part))));
  const u16 = (value) => [value >> 8, value & 255];
  const u32 = (value) => [...u16(value >>> 16), ...u16(value & 0xffff)];

  send(await read(12));
  await read((await read(1))[0]);
  send([1]);
  await read(4);
  send([0]);
  const init = await read(24);
  await read(init.readUInt32BE(20));
  send([2, 0, 0, 1], u32(0));

  const key = (keysym, down) => send([4, Number(down), 0, 0], u32(keysym));
  const pointer = ({ x, y }, buttons) => send([5, buttons], u16(x), u16(y));
  return {
    size: [init.readUInt16BE(0), init.readUInt16BE(2)],
    closed,
    send,
    key,
    pointer,
    tap: (...keysyms) => keysyms.map((keysym) => [key(keysym, true), key(keysym, false)]),
    click: (at) => [pointer(at, 1), pointer(at, 0)],
    copy: (text) => send([6, 0, 0, 0], u32(Buffer.byteLength(text)), text),
    /** Asks for a pixel. When it has come, the box has dealt with all that was sent before. */
    async roundTrip() {
      send([3, 0], u16(0), u16(0), u16(1), u16(1));
      const [type, , high, low] = await read(4);
      if (type !== 0) throw new Error(`The server sent a message of type ${type}.`);
      for (let count = high * 256 + low; count > 0; count--) {
        const head = await read(12);
        await read(head.readUInt16BE(4) * head.readUInt16BE(6) * 4);
      }
    },
    [Symbol.dispose]: () => socket.terminate(),
  };
}
