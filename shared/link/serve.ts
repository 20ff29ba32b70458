import type { WebSocket } from 'ws';
import type { RawCall } from '../call.ts';
import { CALL_OVER, HolmError } from '../errors.ts';
import { Inflow, Outflow } from './flow.ts';
import { type Message, receive, send } from './protocol.ts';

const MAX_OPEN_CALLS = 1000;

interface Serving {
  body: Inflow;
  output: Outflow;
  streams: boolean;
  abort(cause: HolmError): void;
}

/**
 * Answers the calls that arrive on an open socket. When the link drops, calls that stream are cancelled.
 * The others run to their end, so that the journal holds their results for a retry.
 */
export function serveLink(socket: WebSocket, answer: (call: RawCall) => Promise<unknown>): void {
  const open = new Map<number, Serving>();

  async function serve(message: Message & { kind: 'call' }): Promise<void> {
    const { n, op, input, box, screen, key, again, has_body, takes_output } = message;
    const controller = new AbortController();
    const body = new Inflow(socket, n);
    const output = new Outflow(socket, n);
    const abort = (cause: HolmError): void => {
      controller.abort(cause);
      body.fail(cause);
      output.fail(cause);
    };
    open.set(n, { body, output, abort, streams: has_body || takes_output });
    try {
      if (open.size > MAX_OPEN_CALLS) {
        throw new HolmError(
          'unavailable',
          `${MAX_OPEN_CALLS} calls are running already. Wait for some to end.`,
        );
      }
      const result = await answer({
        op,
        input,
        box,
        screen,
        key,
        again,
        signal: controller.signal,
        body: has_body ? bytesOf(body) : undefined,
        output: takes_output ? (channel, bytes) => output.write(channel, bytes) : undefined,
      });
      send(socket, { kind: 'reply', n, result });
    } catch (thrown) {
      const error = HolmError.from(thrown);
      send(socket, { kind: 'failure', n, error: error.toJSON(), status: error.status });
    } finally {
      open.delete(n);
      // Whatever still reads the body or writes output must not wait for ever.
      if (has_body || takes_output) abort(CALL_OVER);
    }
  }

  receive(socket, (message) => {
    const call = open.get(message.n);
    if (message.kind === 'call') {
      if (call) throw new Error('a call number was used twice');
      serve(message).catch(() => socket.terminate());
    } else if (message.kind === 'data') call?.body.push(message.channel, message.bytes);
    else if (message.kind === 'end') call?.body.end();
    else if (message.kind === 'credit') call?.output.grant(message.amount);
    else if (message.kind === 'cancel') call?.abort(new HolmError('failed', 'The call was cancelled.'));
  });

  socket.once('close', () => {
    for (const call of open.values()) {
      if (call.streams) call.abort(new HolmError('transport', 'The caller went away.'));
    }
  });
}

async function* bytesOf(body: Inflow): AsyncGenerator<Uint8Array> {
  for await (const [, bytes] of body) yield bytes;
}
