import { BOX_PATHS } from '../../shared/boot.ts';
import { DESKTOP_PATHS } from '../../shared/screen-layout.ts';
import type { DesktopFile } from './files.ts';

const MENU_PATH = `${BOX_PATHS.install}/openbox/menu.xml`;
const THEME_PATH = `${BOX_PATHS.install}/openbox/theme`;

function actions(...names: string[]): string {
  return names.map((name) => `<action name="${name}"/>`).join('');
}

function mouse(context: string, button: string, event: string, does: string): string {
  return `<context name="${context}"><mousebind button="${button}" action="${event}">${does}</mousebind></context>`;
}

const FOCUS = actions('Focus', 'Raise');

// Few keys and no modified clicks are bound, so that nearly all input reaches the application.
const SETTINGS = `<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <focus><focusNew>yes</focusNew><followMouse>no</followMouse></focus>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <resistance><strength>0</strength><screen_edge_strength>0</screen_edge_strength></resistance>
  <desktops><number>1</number></desktops>
  <resize><popupShow>Never</popupShow></resize>
  <theme>
    <name>${THEME_PATH}</name>
    <titleLayout>NLIMC</titleLayout>
    <keepBorder>no</keepBorder>
    <animateIconify>no</animateIconify>
    <font place="ActiveWindow"><name>sans</name><size>10</size><weight>normal</weight></font>
    <font place="InactiveWindow"><name>sans</name><size>10</size><weight>normal</weight></font>
  </theme>
  <menu><file>${MENU_PATH}</file></menu>
  <keyboard>
    <keybind key="A-F4">${actions('Close')}</keybind>
    <keybind key="A-Tab">${actions('NextWindow')}</keybind>
    <keybind key="A-S-Tab">${actions('PreviousWindow')}</keybind>
  </keyboard>
  <mouse>
    ${[
      ...['Left', 'Middle', 'Right'].map((button) => mouse('Client', button, 'Press', FOCUS)),
      mouse('Titlebar', 'Left', 'Press', FOCUS),
      mouse('Titlebar', 'Left', 'Drag', actions('Move')),
      mouse('Titlebar', 'Left', 'DoubleClick', actions('ToggleMaximize')),
      mouse('Top Left Right Bottom TLCorner TRCorner BLCorner BRCorner', 'Left', 'Drag', actions('Resize')),
      mouse('Iconify', 'Left', 'Click', actions('Iconify')),
      mouse('Maximize', 'Left', 'Click', actions('ToggleMaximize')),
      mouse('Close', 'Left', 'Click', actions('Close')),
      mouse('Root', 'Right', 'Press', '<action name="ShowMenu"><menu>root-menu</menu></action>'),
    ].join('\n    ')}
  </mouse>
</openbox_config>
`;

// A box without the dock needs some way back to a browser that was closed or minimised.
const MENU = `<?xml version="1.0" encoding="UTF-8"?>
<openbox_menu xmlns="http://openbox.org/3.4/menu">
  <menu id="root-menu" label="Desktop">
    <item label="Browser"><action name="Execute"><command>${DESKTOP_PATHS.browser}</command></action></item>
    <menu id="client-list-combined-menu"/>
  </menu>
</openbox_menu>
`;

const THEME = `border.width: 1
border.color: #1f2630
padding.width: 8
padding.height: 5
window.handle.width: 3
window.client.padding.width: 0
window.client.padding.height: 0
window.label.text.justify: center
*.bg: flat solid
*.bg.color: #2c3542
*.text.color: #e8edf4
window.*.label.bg: parentrelative
window.*.button.*.bg: parentrelative
window.*.button.*.image.color: #e8edf4
window.active.title.bg.color: #46566c
window.inactive.label.text.color: #a3aebd
menu.items.active.bg.color: #46566c
`;

export const OPENBOX_FILES: DesktopFile[] = [
  { path: DESKTOP_PATHS.window_manager_config, text: SETTINGS },
  { path: MENU_PATH, text: MENU },
  { path: `${THEME_PATH}/openbox-3/themerc`, text: THEME },
];
