import { CHROMIUM_FILES } from './chromium.ts';
import { DOCK_FILES } from './dock.ts';
import { OPENBOX_FILES } from './openbox.ts';
import { SWAY_FILES } from './sway.ts';
import { XDOTOOL_FILE } from './xdotool.ts';

export interface DesktopFile {
  path: string;
  text: string;
  mode?: number;
}

/** The desktop's configuration, which every image holds. */
export const DESKTOP_FILES: DesktopFile[] = [
  XDOTOOL_FILE,
  ...CHROMIUM_FILES,
  ...OPENBOX_FILES,
  ...SWAY_FILES,
  ...DOCK_FILES,
];
