import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DESKTOP_PATHS, waylandPathsOf } from '../../shared/screen-layout.ts';
import { replaceFile } from '../state-file.ts';

const ICON_PX = 24;

/** Starts the Wayland dock. It reads no desktop entries, so those of the box's apps are written into its configuration. */
export function waybarCommand(screen: number): [string, ...string[]] {
  const buttons = launcherEntries().map((entry, index) => {
    const field = (name: string): string | undefined => new RegExp(`^${name}=(.*)$`, 'm').exec(entry)?.[1];
    return [
      `image#app${index}`,
      { path: field('Icon'), size: ICON_PX, tooltip: false, 'on-click': field('Exec') },
    ] as const;
  });
  const config = join(waylandPathsOf(screen).folder, 'waybar.json');
  const apps = { orientation: 'horizontal', modules: buttons.map(([name]) => name) };
  replaceFile(
    config,
    JSON.stringify({
      include: DESKTOP_PATHS.wayland_dock_config,
      'group/apps': apps,
      ...Object.fromEntries(buttons),
    }),
  );
  return ['waybar', '-c', config, '-s', DESKTOP_PATHS.wayland_dock_style];
}

function launcherEntries(): string[] {
  const folder = DESKTOP_PATHS.launchers;
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.desktop')) : [];
  return names.sort().map((name) => readFileSync(join(folder, name), 'utf8'));
}
