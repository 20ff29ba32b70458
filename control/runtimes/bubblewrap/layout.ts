import { readdirSync } from 'node:fs';
import { chmod, chown, mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { errnoOf, HolmError, messageOf } from '../../../shared/errors.ts';
import { droppedId } from './account.ts';

/** Root file systems, sets of our own files, the images that pair them, boxes, and browser profiles. */
const SHELVES = ['systems', 'own', 'images', 'boxes', 'profiles'] as const;
export type Shelf = (typeof SHELVES)[number];

/** The runtime's folder on the host. */
export class Layout {
  readonly root: string;

  constructor(state_dir: string) {
    this.root = resolve(state_dir, 'bubblewrap');
  }

  path(shelf: Shelf, name: string): string {
    return join(this.root, shelf, name);
  }

  /** A profile's name may have dots, and a name on a shelf may not. */
  profile(name: string): string {
    return this.path('profiles', encodeURIComponent(name).replaceAll('.', '%2E'));
  }

  /** The names on a shelf. Locks and unfinished builds have a dot in theirs, and are left out. */
  names(shelf: Shelf): string[] {
    try {
      return readdirSync(join(this.root, shelf)).filter((name) => !name.includes('.'));
    } catch (error) {
      if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return [];
      throw this.#unusable(error);
    }
  }

  /** Makes the folder, closed to all but its owner and the boxes' user. */
  async prepare(): Promise<void> {
    try {
      await mkdir(this.root, { recursive: true, mode: 0o700 });
      const group = droppedId();
      if (group !== undefined) await chown(this.root, 0, group);
      await chmod(this.root, group === undefined ? 0o700 : 0o710);
      for (const shelf of SHELVES) {
        await mkdir(join(this.root, shelf), { recursive: true });
        await chmod(join(this.root, shelf), 0o711);
      }
    } catch (error) {
      throw this.#unusable(error);
    }
  }

  #unusable(cause: unknown): HolmError {
    const message = `${this.root} cannot be used (${messageOf(cause)}). Set XDG_STATE_HOME to a folder of your own.`;
    return new HolmError('unavailable', message, { retryable: false, cause });
  }
}
