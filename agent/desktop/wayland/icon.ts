import { existsSync, readFileSync } from 'node:fs';
import { HolmError } from '../../../shared/errors.ts';

/** The nearest to 64 pixels first. */
const SIZES = [64, 48, 72, 96, 32, 128, 256];
const FOLDERS = [...SIZES.map((px) => `/usr/share/icons/hicolor/${px}x${px}/apps`), '/usr/share/pixmaps'];
const PLAIN_NAME = /^\w[\w.+-]{0,199}$/;

/** A Wayland window brings no icon. It names its application, whose package has one. */
export function installedIcon(app_id: string): Buffer {
  const entry = `/usr/share/applications/${app_id}.desktop`;
  const text = PLAIN_NAME.test(app_id) && existsSync(entry) ? readFileSync(entry, 'utf8') : '';
  const name = /^Icon=(.*)$/m.exec(text)?.[1] ?? app_id;
  const path = PLAIN_NAME.test(name) && FOLDERS.map((folder) => `${folder}/${name}.png`).find(existsSync);
  if (path) return readFileSync(path);
  throw new HolmError(
    'unsupported',
    "On Wayland a window's icon comes from its application's package, and this one has none as a PNG.",
  );
}
