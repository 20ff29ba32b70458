import { BOX_PATHS } from '../../shared/boot.ts';
import { DESKTOP_PATHS, DOCK_PX } from '../../shared/screen-layout.ts';
import { BROWSER_ENTRY_PATH } from './chromium.ts';
import type { DesktopFile } from './files.ts';

const TERMINAL_ENTRY_PATH = `${BOX_PATHS.install}/terminal.desktop`;
export const TERMINAL_ICON_PATH = `${BOX_PATHS.install}/terminal.svg`;
export const TERMINAL_COMMAND = 'xterm -fa monospace -fs 11 -bg "#1b2028" -fg "#e8edf4"';

const TERMINAL_ENTRY = `[Desktop Entry]
Type=Application
Name=Terminal
Icon=${TERMINAL_ICON_PATH}
Exec=${TERMINAL_COMMAND}
`;

const TERMINAL_ICON = `<svg xmlns="http://www.w3.org/2000/svg" width="48" height="48" viewBox="0 0 24 24">
<rect x="1" y="2" width="22" height="20" rx="4" fill="#46566c"/>
<path d="M6 8l4 4-4 4M12 16h6" fill="none" stroke="#e8edf4" stroke-width="2" stroke-linecap="round"/>
</svg>
`;

// It has no clock and no tooltips: nothing on an untouched screen may change.
// Backgrounds are numbered from 1 in the order they appear, and each begins at `rounded`.
const TINT2 = `rounded = 0
border_width = 0
background_color = #1f2630 100

rounded = 5
border_width = 0
background_color = #2c3542 100

rounded = 5
border_width = 0
background_color = #46566c 100

panel_items = LT
panel_position = bottom center horizontal
panel_size = 100% ${DOCK_PX}
panel_padding = 6 4 8
panel_background_id = 1
panel_layer = normal
strut_policy = follow_size
disable_transparency = 1
mouse_effects = 0

launcher_icon_size = 24
launcher_padding = 2 0 8
launcher_tooltip = 0
launcher_item_app = ${BROWSER_ENTRY_PATH}
launcher_item_app = ${TERMINAL_ENTRY_PATH}
launcher_apps_dir = ${DESKTOP_PATHS.launchers}
startup_notifications = 0

taskbar_mode = single_desktop
taskbar_padding = 0 0 4
task_maximum_size = 220 28
task_padding = 8 4 6
task_centered = 0
task_tooltip = 0
task_font = sans 9
task_font_color = #e8edf4 100
task_background_id = 2
task_active_background_id = 3
urgent_nb_of_blink = 0
mouse_left = toggle_iconify
mouse_middle = none
mouse_right = none
mouse_scroll_up = none
mouse_scroll_down = none
`;

export const DOCK_FILES: DesktopFile[] = [
  { path: DESKTOP_PATHS.dock_config, text: TINT2 },
  { path: TERMINAL_ENTRY_PATH, text: TERMINAL_ENTRY },
  { path: TERMINAL_ICON_PATH, text: TERMINAL_ICON },
];
