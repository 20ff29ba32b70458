import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';

/** Both ends of a pipe, as descriptors. */
export interface Pipe {
  read: number;
  write: number;
}

// Node has no pipe(2), and gives its children sockets instead. A socket cannot be opened by name, so
// `echo > /dev/stderr` and `cat /dev/stdin` would fail. dash makes a true pipe for each here-document,
// and /proc opens either end of it.
const HOLD_THREE_PIPES = 'exec 3<<A 4<<B 5<<C\nA\nB\nC\necho; read _';

/** Makes the pipes for one command. The caller closes all six descriptors. */
export async function makePipes(): Promise<Record<'stdin' | 'stdout' | 'stderr', Pipe>> {
  const holder = spawn('/bin/dash', ['-c', HOLD_THREE_PIPES], { stdio: ['pipe', 'pipe', 'ignore'], env: {} });
  try {
    await once(holder, 'spawn');
    await once(holder.stdout, 'readable');
    const take = (descriptor: number): Pipe => ({
      read: openSync(`/proc/${holder.pid}/fd/${descriptor}`, constants.O_RDONLY | constants.O_NONBLOCK),
      write: openSync(`/proc/${holder.pid}/fd/${descriptor}`, constants.O_WRONLY | constants.O_NONBLOCK),
    });
    return { stdin: take(3), stdout: take(4), stderr: take(5) };
  } finally {
    holder.stdin?.destroy();
    holder.stdout?.destroy();
  }
}
