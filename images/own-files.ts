import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { errnoOf, HolmError } from '../shared/errors.ts';
import { DESKTOP_FILES } from './desktop/files.ts';
import { AGENT_PATH, INIT_PATH, INIT_SCRIPT } from './init.ts';

export interface OwnFile {
  /** Absolute, in the box. */
  path: string;
  text: string;
  mode?: number;
}

/** All that holm adds to a system: the agent, the init and the desktop's configuration. */
export async function ownFiles(): Promise<OwnFile[]> {
  return [
    { path: AGENT_PATH, text: await readAgent() },
    { path: INIT_PATH, text: INIT_SCRIPT, mode: 0o755 },
    ...DESKTOP_FILES,
  ];
}

/** Writes files under `root` as the box will see them, readable by its user whatever the umask here. */
export async function writeOwnFiles(root: string, files: OwnFile[]): Promise<void> {
  for (const { path, text, mode = 0o644 } of files) {
    await mkdir(join(root, dirname(path)), { recursive: true });
    await writeFile(join(root, path), text);
    await chmod(join(root, path), mode);
    for (let rest = path; rest !== '/'; rest = dirname(rest)) await chmod(join(root, dirname(rest)), 0o755);
  }
}

async function readAgent(): Promise<string> {
  const path = join(packageRoot(), 'dist', 'box', 'agent.cjs');
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
    const message = `The agent's bundle is missing from ${path}. Run "npm run build".`;
    throw new HolmError('unavailable', message, { retryable: false });
  }
}

// This code runs from its source and from a chunk in dist/.
export function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}
