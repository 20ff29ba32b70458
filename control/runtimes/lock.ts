import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { isInstalled, searchPath, succeeded } from './programs.ts';

export interface Waiting {
  signal?: AbortSignal;
  /** Called if someone else has the lock. */
  onWait?(): void;
}

/**
 * Takes a lock that other processes see too, on a file that is made if need be. The kernel holds it for the
 * open file, so a holder that is killed lets go. A system with no flock program gets no lock.
 */
export async function lockFile(path: string, { signal, onWait }: Waiting = {}): Promise<AsyncDisposable> {
  const file = await open(path, constants.O_RDONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
  const flock = (...flags: string[]): Promise<void> => {
    const env = { PATH: searchPath() };
    return succeeded(
      spawn('flock', [...flags, '3'], { env, stdio: ['ignore', 'ignore', 'pipe', file.fd], signal }),
    );
  };
  try {
    if (isInstalled('flock')) {
      await flock('-n').catch(() => {
        onWait?.();
        return flock();
      });
    }
    return { [Symbol.asyncDispose]: () => file.close() };
  } catch (error) {
    await file.close();
    signal?.throwIfAborted();
    throw error;
  }
}
