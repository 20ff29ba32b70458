import { readdir, stat } from 'node:fs/promises';
import type { Output } from '../../shared/ops/table.ts';
import type { Handler } from '../handler.ts';
import { fileError, inBox } from './paths.ts';

const MAX_ENTRIES = 10_000;

export const listFiles: Handler<'list_files'> = async (input, { deadline }) => {
  const path = inBox(input.path);
  try {
    // Names stay bytes until they are shown, because one need not be UTF-8.
    const names = (await deadline.race(readdir(path, 'buffer'))).sort(Buffer.compare);
    const entries = names.slice(0, MAX_ENTRIES).map((name) => describe(path, name));
    return { path, entries: await deadline.race(Promise.all(entries)), cut: names.length > MAX_ENTRIES };
  } catch (error) {
    throw fileError(error, 'list', path);
  }
};

async function describe(folder: string, name: Buffer): Promise<Output<'list_files'>['entries'][number]> {
  const path = Buffer.concat([Buffer.from(`${folder}/`), name]);
  // A link is described by what it leads to, if it leads anywhere.
  const stats = await stat(path).catch(() => undefined);
  return {
    name: name.toString(),
    dir: stats?.isDirectory() ?? false,
    bytes: stats?.isFile() ? stats.size : 0,
  };
}
