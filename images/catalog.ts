import type { App, Launcher } from '../shared/ops/app-shapes.ts';
import { LONGEST_OPEN_MS } from '../shared/ops/apps.ts';

/** `settings` keep away what an application shows or asks on its first run. */
export type CatalogApp = App &
  Partial<Pick<Launcher, 'dialog_class' | 'always_new' | 'within_ms' | 'icon' | 'settings'>>;

/** GTK draws the symbolic icons of its theme through this. */
const SVG_ICONS = 'librsvg2-common';

const OFFICE_CHOICES = [
  ['Office.Common/Misc', 'FirstRun', false],
  ['Office.Common/Misc', 'ShowTipOfTheDay', false],
  ['Office.UI.Infobar/Enabled', 'Donate', false],
  ['Office.UI.Infobar/Enabled', 'GetInvolved', false],
  ['Office.UI.Infobar/Enabled', 'WhatsNew', false],
  // It presents the news of any version later than this one.
  ['Setup/Product', 'ooSetupLastVersion', '99.9'],
  // After a stop it would open with an offer to recover documents.
  ['Office.Recovery/RecoveryInfo', 'Enabled', false],
].map(
  ([path, name, value]) =>
    `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
);

function office(part: string): CatalogApp {
  return {
    packages: [`libreoffice-${part}`, 'libreoffice-gtk3', SVG_ICONS],
    command: [`lo${part}`, '--nologo', '--norestore'],
    window: { class: `libreoffice-${part}` },
    dialog_class: 'soffice',
    icon: `libreoffice-${part}`,
    settings: {
      '.config/libreoffice/4/user/registrymodifications.xcu': `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
${OFFICE_CHOICES.join('\n')}
</oor:items>
`,
    },
  };
}

export const CATALOG: Record<string, CatalogApp> = {
  calc: office('calc'),
  files: {
    packages: ['thunar', SVG_ICONS],
    command: ['thunar'],
    window: { class: 'Thunar' },
    icon: 'org.xfce.thunar',
  },
  gimp: {
    packages: ['gimp'],
    command: ['gimp', '--no-splash'],
    window: { class: 'gimp' },
    // Its first start runs each of its plug-ins once.
    within_ms: LONGEST_OPEN_MS,
    settings: {
      // It welcomes the user to any version later than this one.
      '.config/GIMP/3.0/gimprc': '(config-version "3.0.99")\n(show-welcome-dialog no)\n(check-updates no)\n',
    },
  },
  'text-editor': {
    packages: ['mousepad'],
    command: ['mousepad'],
    window: { class: 'Mousepad' },
    icon: 'org.xfce.mousepad',
  },
  vscode: {
    packages: ['code'],
    source: {
      key_url: 'https://packages.microsoft.com/keys/microsoft.asc',
      list: 'https://packages.microsoft.com/repos/code stable main',
    },
    // A box has no keyring, and VS Code would ask for one.
    command: ['code', '--force-renderer-accessibility', '--password-store=basic', '--disable-gpu'],
    window: { class: 'code' },
    settle_ms: 1500,
    icon: 'vscode',
    settings: {
      '.config/Code/User/settings.json': JSON.stringify({
        'editor.accessibilitySupport': 'on',
        'extensions.ignoreRecommendations': true,
        'security.workspace.trust.enabled': false,
        'telemetry.telemetryLevel': 'off',
        'update.mode': 'none',
        'update.showReleaseNotes': false,
        'workbench.startupEditor': 'none',
      }),
    },
  },
  writer: office('writer'),
  xterm: {
    packages: ['xterm'],
    command: ['xterm', '-fa', 'monospace', '-fs', '11', '-bg', '#1b2028', '-fg', '#e8edf4'],
    window: { class: 'xterm' },
    always_new: true,
  },
};
