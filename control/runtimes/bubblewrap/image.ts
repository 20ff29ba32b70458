import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { contentTag, describeSystem, type ImageChoice } from '../../../images/image.ts';
import { mmdebstrapArguments } from '../../../images/mmdebstrap.ts';
import { ownFiles, writeOwnFiles } from '../../../images/own-files.ts';
import { BOX_PATHS } from '../../../shared/boot.ts';
import type { Deadline } from '../../../shared/deadline.ts';
import { HolmError } from '../../../shared/errors.ts';
import { Undo } from '../../../shared/undo.ts';
import { buildOnce } from '../build.ts';
import { originOf } from '../image-origin.ts';
import { bootstrap } from '../mmdebstrap.ts';
import { searchPath, succeeded } from '../programs.ts';
import type { Progress } from '../runtime.ts';
import { removeTree } from './box-folder.ts';
import type { Layout } from './layout.ts';

/** An image is a root file system, and a set of our own files to mount over it. Neither changes once built. */
export interface Image {
  system: string;
  own: string;
  /** The paths in a box that come from `own`. */
  mounts: string[];
}

export async function ensureImage(
  layout: Layout,
  choice: ImageChoice,
  progress: Progress,
  deadline: Deadline,
): Promise<string> {
  const system = describeSystem(choice);
  const files = await ownFiles();
  const system_tag = contentTag(mmdebstrapArguments(system));
  const own_tag = contentTag(files);
  const root = layout.path('systems', system_tag);
  const ensure = (path: string, fill: (draft: string) => Promise<void>): Promise<void> => {
    const build = { lock: `${path}.lock`, exists: () => existsSync(path), make: () => publish(path, fill) };
    return buildOnce(build, progress, deadline);
  };

  await layout.prepare();
  await ensure(root, async (draft) => {
    progress('Building the desktop image with mmdebstrap. This takes a few minutes, once.');
    await bootstrap(system, (archive) => unpack(archive, draft), progress, deadline);
    // These are copies of the host's, and each box gets its own.
    for (const name of ['hosts', 'resolv.conf', 'hostname']) {
      await rm(join(draft, 'etc', name), { force: true });
      await writeFile(join(draft, 'etc', name), '');
    }
  });
  await ensure(layout.path('own', own_tag), (draft) => writeOwnFiles(draft, files));
  // A mount needs something to cover, and a box's root is read-only by then.
  const missing = files.filter(({ path }) => !existsSync(join(root, path)));
  await writeOwnFiles(
    root,
    missing.map(({ path }) => ({ path, text: '' })),
  );
  const reference = `${system_tag}-${own_tag}`;
  const origin = layout.path('images', reference);
  if (!existsSync(origin)) {
    const draft = `${origin}.${randomUUID()}`;
    await writeFile(draft, originOf(choice));
    await rename(draft, origin);
  }
  return reference;
}

export function partsOf(layout: Layout, reference: string): Pick<Image, 'system' | 'own'> {
  const [, system_tag = '?', own_tag = '?'] = /^(\w+)-(\w+)$/.exec(reference) ?? [];
  return { system: layout.path('systems', system_tag), own: layout.path('own', own_tag) };
}

export async function openImage(layout: Layout, reference: string): Promise<Image> {
  const { system, own } = partsOf(layout, reference);
  if (!existsSync(system) || !existsSync(own)) {
    throw new HolmError(
      'not_found',
      `The image ${reference} is not in ${layout.root}. Open a new box, which builds one.`,
    );
  }
  const entries = await readdir(own, { recursive: true, withFileTypes: true });
  const outside = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `/${relative(own, join(parentPath, name))}`)
    .filter((path) => !path.startsWith(`${BOX_PATHS.install}/`));
  return { system, own, mounts: [BOX_PATHS.install, ...outside] };
}

/** Fills a draft and gives it its name in one step, so that a build cut short never passes for a whole one. */
async function publish(path: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.draft`;
  await removeTree(draft);
  await using undo = new Undo();
  undo.add(() => removeTree(draft));
  await mkdir(draft);
  await chmod(draft, 0o755);
  await fill(draft);
  await rename(draft, path);
  undo.keep();
}

/** The files become this user's, and lose their set-id bits. */
async function unpack(archive: Readable, folder: string): Promise<void> {
  const command =
    'umask 022 && exec tar -x --ignore-zeros --no-same-owner --no-same-permissions --exclude="./dev/*" -f -';
  const tar = spawn('sh', ['-c', command], {
    cwd: folder,
    env: { PATH: searchPath() },
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  // A fault on either side of the pipe shows in the outcome of tar or of the build.
  pipeline(archive, tar.stdin).catch(() => {});
  await succeeded(tar);
}
