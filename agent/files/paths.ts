import type { Stats } from 'node:fs';
import { resolve } from 'node:path';
import { BOX_USER } from '../../shared/boot.ts';
import { errnoOf, HolmError, messageOf } from '../../shared/errors.ts';

/** No shell stands between a caller and the box, so `~` is read here. */
export function inBox(path: string): string {
  return resolve(BOX_USER.home, path.replace(/^~(?=\/|$)/, '.'));
}

/** Explains why the system refused to `verb` a path. */
export function fileError(thrown: unknown, verb: string, path: string): HolmError {
  if (thrown instanceof HolmError) return thrown;
  const cannot = `Cannot ${verb} ${JSON.stringify(path)}`;
  switch (errnoOf(thrown)) {
    case 'ENOENT':
      return new HolmError('not_found', `${cannot}: there is no such file or folder in the box.`);
    case 'EACCES':
    case 'EPERM':
      return new HolmError(
        'denied',
        `${cannot}: permission denied. Calls run as the user "${BOX_USER.name}", who can write in ${BOX_USER.home} and /tmp.`,
      );
    case 'EROFS':
      return new HolmError(
        'denied',
        `${cannot}: permission denied, as that part of the box is read-only. Use ${BOX_USER.home} or /tmp.`,
      );
    case 'ENOTDIR':
    case 'EEXIST':
      return new HolmError('bad_request', `${cannot}: a part of that path is a file, not a folder.`);
    case 'ELOOP':
      return new HolmError('bad_request', `${cannot}: its symbolic links form a loop.`);
    case 'ENAMETOOLONG':
      return new HolmError('bad_request', `${cannot}: a name may have 255 bytes at most.`);
    case 'ENOSPC':
    case 'EDQUOT':
      return new HolmError('failed', `${cannot}: the box's disk is full. Remove some files.`);
    default:
      return new HolmError('failed', `${cannot}: ${messageOf(thrown)}.`);
  }
}

/** Refuses what is not a plain file. Opening a FIFO would wait for ever, and a device may never end. */
export function requirePlainFile(stats: Stats, verb: string, path: string): void {
  if (stats.isFile()) return;
  const what = stats.isDirectory()
    ? 'a folder. Name a file in it'
    : `a ${stats.isFIFO() ? 'FIFO' : stats.isSocket() ? 'socket' : 'device'}, not a file. Use a command for it`;
  throw new HolmError('bad_request', `Cannot ${verb} ${JSON.stringify(path)}: it is ${what}.`);
}
