import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { handleOfFile, type Passenger } from './fd-socket.ts';

/** A nameless file in memory that holds `contents`: a descriptor for the caller to close, and one to send. */
export function shareFile(
  purpose: string,
  contents: string | Uint32Array,
): { fd: number; passenger: Passenger } {
  const path = `/dev/shm/holm-${purpose}-${randomUUID()}`;
  const fd = openSync(path, 'wx+', 0o600);
  try {
    // Writing claims the pages now. On a /dev/shm that fills up later, the compositor's own write would fault.
    writeFileSync(fd, contents);
    const handle = handleOfFile(openSync(path, 'r+'));
    return { fd, passenger: { handle, sent: () => handle.close() } };
  } catch (error) {
    closeSync(fd);
    throw error;
  } finally {
    unlinkSync(path);
  }
}
