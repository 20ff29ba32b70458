import { chown, mkdir } from 'node:fs/promises';
import { lockFile } from '../lock.ts';
import { refuseIfHeld } from '../profile-holder.ts';
import type { Profiles, Sighting } from '../runtime.ts';
import { droppedId } from './account.ts';
import { removeTree } from './box-folder.ts';
import type { Layout } from './layout.ts';

/** Profiles as folders. */
export class BubblewrapProfiles implements Profiles {
  constructor(
    private readonly layout: Layout,
    private readonly boxes: () => Promise<Sighting[]>,
  ) {}

  async list(): Promise<string[]> {
    return this.layout.names('profiles').map(decodeURIComponent);
  }

  remove(name: string): Promise<void> {
    return this.#whileFree(name, () => removeTree(this.layout.profile(name)));
  }

  /** `enrol` puts the new holder on record. Until it has, no other process can look for one. */
  claim(name: string, enrol: () => Promise<void>): Promise<void> {
    return this.#whileFree(name, async () => {
      const folder = this.layout.profile(name);
      const owner = droppedId();
      await mkdir(folder, { recursive: true, mode: 0o700 });
      if (owner !== undefined) await chown(folder, owner, owner);
      await enrol();
    });
  }

  async #whileFree(name: string, work: () => Promise<void>): Promise<void> {
    await this.layout.prepare();
    await using _lock = await lockFile(this.layout.path('profiles', '.lock'));
    refuseIfHeld(name, await this.boxes());
    await work();
  }
}
