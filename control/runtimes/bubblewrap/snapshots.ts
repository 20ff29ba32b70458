import { lstat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { BOX_PATHS, BOX_USER } from '../../../shared/boot.ts';
import { HolmError, messageOf } from '../../../shared/errors.ts';
import { checkBoxId } from '../confines.ts';
import { run } from '../programs.ts';
import type { NewBox, Snapshots } from '../runtime.ts';
import { droppedId } from './account.ts';
import { type BoxFolder, type BoxState, firstState, removeTree } from './box-folder.ts';
import type { Boxes } from './boxes.ts';
import { holdStill } from './hold-still.ts';
import type { BubblewrapImages } from './images.ts';
import { launch } from './launch.ts';
import type { Layout } from './layout.ts';

/** A snapshot is the copy's own folders, so nothing of it outlasts the copy. */
export class BubblewrapSnapshots implements Snapshots {
  constructor(
    private readonly layout: Layout,
    private readonly boxes: Boxes,
    private readonly images: BubblewrapImages,
  ) {}

  async copy(source: string, box: NewBox, signal: AbortSignal): Promise<void> {
    const { id } = box.boot;
    checkBoxId(id);
    await this.boxes.change(source, async (state, from) => {
      const to = this.boxes.folder(id);
      await this.images.hold(() => to.create({ ...firstState(box), image: state.image, unfinished: true }));
      await using _still = await holdStill(from, state);
      await this.#copyFiles(from, state, to, signal).catch((error) => {
        signal.throwIfAborted();
        const repair = `Check that ${this.layout.root} has room for them.`;
        throw new HolmError('failed', `The box's files could not be copied. ${repair}\n${messageOf(error)}`);
      });
    });
    await this.boxes.change(id, ({ unfinished: _, ...state }, folder) => launch(this.layout, folder, state));
  }

  hasFile(id: string, path: string): Promise<boolean> {
    return lstat(inHome(this.boxes.folder(id), path)).then(
      (found) => found.isFile(),
      () => false,
    );
  }

  async prune(): Promise<void> {}

  async #copyFiles(
    from: BoxFolder,
    { profile }: BoxState,
    to: BoxFolder,
    signal: AbortSignal,
  ): Promise<void> {
    for (const name of from.kept) await copyTree(from.path(name), to.path(name), signal);
    if (profile === undefined) return;
    const browser_data = inHome(to, BOX_PATHS.browser_data);
    // The box may have left a symlink here, which the copy would follow.
    await removeTree(browser_data);
    await copyTree(this.layout.profile(profile), browser_data, signal);
  }
}

function inHome(folder: BoxFolder, path: string): string {
  return join(folder.path('home'), relative(BOX_USER.home, path));
}

/** Follows no symlink. In a user namespace, an ordinary user can read files of its own that have no permissions. */
function copyTree(from: string, to: string, signal: AbortSignal): Promise<void> {
  const as_owner = droppedId() === undefined ? ['unshare', '--user', '--map-root-user'] : [];
  return run([...as_owner, 'cp', '--archive', '--reflink=auto', '-T', '--', from, to], signal);
}
