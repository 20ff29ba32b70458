import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Whatever is built on Chromium has this file beside its program, or above the folder of its start script. */
export function isChromium(program: string | undefined): boolean {
  if (program === undefined || !existsSync(program)) return false;
  const folder = dirname(realpathSync(program));
  return [folder, dirname(folder)].some((each) => existsSync(join(each, 'resources.pak')));
}
