import { randomBytes } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, mkdir, open, readlink, realpath, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Deadline } from '../../shared/deadline.ts';
import { errnoOf, HolmError } from '../../shared/errors.ts';
import { Undo } from '../../shared/undo.ts';
import type { Handler } from '../handler.ts';
import { fileError, inBox, requirePlainFile } from './paths.ts';

export const writeFile: Handler<'write_file'> = async (input, { deadline, body }) => {
  const path = inBox(input.path);
  const source = input.contents ? [input.contents] : body;
  if (!source || (input.contents && body)) {
    throw new HolmError(
      'bad_request',
      'Give the file either `contents` or a body. Empty contents make an empty file.',
    );
  }
  if (input.path.endsWith('/')) {
    throw new HolmError(
      'bad_request',
      `Cannot write ${JSON.stringify(input.path)}: it names a folder. Add the file's name.`,
    );
  }
  try {
    const old = await existing(path);
    const mode = input.mode ?? (old && old.mode & 0o7777);
    return { path, bytes: await replace(await behindLinks(path), source, mode, deadline) };
  } catch (error) {
    throw fileError(error, 'write', path);
  }
};

async function existing(path: string): Promise<Stats | undefined> {
  try {
    const stats = await stat(path);
    requirePlainFile(stats, 'write', path);
    // A rename would replace even a read-only file.
    await access(path, constants.W_OK);
    return stats;
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Unlike `realpath`, this also follows a link to a file that is not there yet. */
async function behindLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? path : behindLinks(resolve(await realpath(dirname(path)), target));
}

async function replace(
  path: string,
  source: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  mode: number | undefined,
  deadline: Deadline,
): Promise<number> {
  await using undo = new Undo();
  await makeFolder(dirname(path), undo);
  const draft = join(dirname(path), `.holm-upload-${randomBytes(6).toString('hex')}`);
  const file = await open(draft, 'wx', mode);
  undo.add(() => rm(draft, { force: true }));
  let bytes = 0;
  const copy = async (): Promise<void> => {
    for await (const chunk of source) {
      deadline.check();
      await file.writeFile(chunk);
      bytes += chunk.length;
    }
    // The mode given to `open` is narrowed by the umask.
    if (mode !== undefined) await file.chmod(mode);
  };
  await deadline.race(copy()).finally(() => file.close());
  await rename(draft, path);
  undo.keep();
  return bytes;
}

/** Node's own recursive `mkdir` never returns for a path under /proc. */
async function makeFolder(folder: string, undo: Undo): Promise<void> {
  if (await stat(folder).catch(() => undefined)) return;
  await makeFolder(dirname(folder), undo);
  try {
    await mkdir(folder);
    // It stays if another upload has put something in it.
    undo.add(() => rmdir(folder).catch(() => {}));
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
}
