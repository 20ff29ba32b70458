import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Undo } from '../../../shared/undo.ts';
import { searchPath } from '../programs.ts';
import type { BoxFolder, BoxState } from './box-folder.ts';
import { current, freeze, statusOf, stoppedIn, thaw } from './processes.ts';

// It hears of each process before that is stopped. Its input ends if holm dies, and then it lets them all go on.
const WARDEN = 'while read -r pid; do pids="$pid $pids"; done; kill -CONT $pids';

/** Freezes a box that runs, until the result is disposed of. It still counts as running. The caller holds its lock. */
export async function holdStill(folder: BoxFolder, state: BoxState): Promise<AsyncDisposable> {
  const undo = new Undo();
  const init = current(state.init);
  if (!init || init.state === 'T') return undo;
  try {
    const warden = spawn('sh', ['-c', WARDEN], {
      env: { PATH: searchPath() },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    await once(warden, 'spawn');
    warden.stdin.on('error', () => {});
    undo.add(() => warden.kill('SIGKILL'));
    const held = stoppedIn(init);
    folder.write({ ...state, held, warden: statusOf(warden.pid ?? 0) });
    undo.add(() => thaw(init, held));
    await freeze(init, (pid) => held.includes(pid) || warden.stdin.write(`${pid}\n`));
    return undo;
  } catch (error) {
    await undo[Symbol.asyncDispose]();
    throw error;
  }
}
