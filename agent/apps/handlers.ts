import type { appOps } from '../../shared/ops/apps.ts';
import type { Box } from '../box.ts';
import type { Handlers } from '../handler.ts';
import { Program } from '../screens/program.ts';
import { currentWindows, focusWindow } from '../windows/manage.ts';
import { shown } from '../windows/roster.ts';
import { Opening } from './opening.ts';
import { commandOf, installed, launcherNamed, writeSettings } from './shelf.ts';

export function appHandlers({ boot }: Box): Handlers<keyof typeof appOps> {
  return {
    list_apps: async () => ({ apps: installed(boot.apps).map(({ name }) => name) }),

    async open_app({ app, args }, { screen, desktop, deadline }) {
      const launcher = launcherNamed(boot.apps, app);
      writeSettings(launcher);
      const before = await currentWindows(desktop, deadline);
      const role = { name: `The app ${app}`, file: `app-${app}`, screen };
      const program = await Program.start(role, [...commandOf(launcher), ...args]);
      const window = await new Opening(launcher, program, before, desktop, deadline).window();
      const active = (await currentWindows(desktop, deadline)).find((each) => each.active);
      // A dialog that has the keys is what the caller must deal with first.
      if (active && [active.id, active.owner].includes(window.id)) return shown(active);
      return shown(await focusWindow(desktop, window.id, deadline));
    },
  };
}
