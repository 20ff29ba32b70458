import { mkdir, readdir, readFile, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { errnoOf, HolmError, messageOf } from '../../shared/errors.ts';
import { writePrivateFile } from '../../shared/sdk/local-files.ts';
import type { States } from './states.ts';

const ENDING = '.json';

/** Named states for a control plane that ends with its command. Each is an ordinary state file. */
export class StateFiles implements States {
  readonly where: string;

  constructor(private readonly folder: string) {
    this.where = `in ${folder}, where states are kept when no server is used`;
  }

  get(name: string): Promise<string | undefined> {
    return readFile(this.#path(name), 'utf8').catch(this.#unlessMissing);
  }

  async put(name: string, json: string): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 }).catch(this.#unlessMissing);
    await writePrivateFile(this.#path(name), json);
  }

  async delete(name: string): Promise<boolean> {
    return (await unlink(this.#path(name)).then(() => true, this.#unlessMissing)) ?? false;
  }

  async list(): Promise<string[]> {
    const files = (await readdir(this.folder).catch(this.#unlessMissing)) ?? [];
    return files.flatMap((file) => (file.endsWith(ENDING) ? file.slice(0, -ENDING.length) : [])).sort();
  }

  #path(name: string): string {
    return join(this.folder, name + ENDING);
  }

  readonly #unlessMissing = (cause: unknown): undefined => {
    if (errnoOf(cause) === 'ENOENT') return;
    const repair = 'Set XDG_STATE_HOME to a folder of your own.';
    throw new HolmError('failed', `${this.folder} cannot be used (${messageOf(cause)}). ${repair}`, {
      cause,
    });
  };
}
