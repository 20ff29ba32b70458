import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Undo } from '../../shared/undo.ts';

const ECHO = `net.createServer((socket) => socket.pipe(socket)).listen(0, '127.0.0.1', announce)`;
const RELAY = `const echo = net.connect(process.argv[1], '127.0.0.1');
http.createServer((request, response) => {
  request.on('data', (bytes) => echo.write(bytes));
  echo.once('data', (bytes) => response.end(bytes));
}).listen(0, '127.0.0.1', announce)`;

/**
 * The least that any call through a server can cost on this machine: one Node process takes an HTTP body to
 * another, which sends it back. Returns the first one's address.
 */
export async function startBareRelay(undo: Undo): Promise<string> {
  async function start(script: string, ...args: string[]): Promise<string> {
    const announce = 'function announce() { process.stdout.write(String(this.address().port)); }';
    const child = spawn(process.execPath, ['-e', `${announce}\n${script}`, ...args]);
    undo.add(() => child.kill());
    return String((await once(child.stdout, 'data'))[0]);
  }
  return `http://127.0.0.1:${await start(RELAY, await start(ECHO))}`;
}
