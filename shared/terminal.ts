import { z } from 'zod';
import { framed } from './link/framing.ts';

// The body of a `shell` call is framed messages. The first byte of each says what the rest is.

const KEYS = 0;
const RESIZE = 1;

const cells = z.int().min(1).max(10_000);
export const TerminalSize = z.object({ columns: cells, rows: cells });
export type TerminalSize = z.output<typeof TerminalSize>;

export function terminalMessage(content: Uint8Array | TerminalSize): Buffer {
  const [kind, rest] =
    content instanceof Uint8Array ? [KEYS, content] : [RESIZE, Buffer.from(JSON.stringify(content))];
  return framed(Buffer.concat([Buffer.of(kind), rest]));
}

export function contentOf(message: Buffer): Buffer | TerminalSize {
  const rest = message.subarray(1);
  return message[0] === KEYS ? rest : TerminalSize.parse(JSON.parse(rest.toString()));
}
