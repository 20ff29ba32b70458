import { rmSync } from 'node:fs';
import { DESKTOP_PATHS, vncSocketOf } from '../../shared/screen-layout.ts';
import { connectX11 } from '../desktop/x11/display.ts';
import { paintBackground } from './background.ts';
import { Program } from './program.ts';
import type { ServerSetup } from './server-setup.ts';

/** Xvnc, which is the VNC server too, with openbox. */
export const X11_SETUP: ServerSetup = {
  name: 'Xvnc',
  dock: () => ['tint2', '-c', DESKTOP_PATHS.dock_config],
  connect: connectX11,

  start(role, { width, height }) {
    const { screen } = role;
    for (const stale of [`/tmp/.X${screen}-lock`, `/tmp/.X11-unix/X${screen}`])
      rmSync(stale, { force: true });
    return Program.start(role, [
      'Xvnc',
      `:${screen}`,
      ...['-geometry', `${width}x${height}`, '-depth', '24', '-dpi', '96'],
      // Viewers come through the agent, so the VNC server has no port and needs no password.
      ...['-rfbport', '-1', '-rfbunixpath', vncSocketOf(screen), '-SecurityTypes', 'None'],
      ...['-AcceptSetDesktopSize=0', '-AlwaysShared', '-nolisten', 'tcp', '-noreset'],
      // It only shows. A person's input and clipboard go through the agent too.
      ...['-AcceptKeyEvents=0', '-AcceptPointerEvents=0', '-AcceptCutText=0', '-SendCutText=0'],
      // No screen saver.
      ...['-s', '0'],
    ]);
  },

  async furnish({ screen, desktop, keep }, deadline) {
    const managing = keep('openbox', [
      'openbox',
      '--sm-disable',
      '--config-file',
      DESKTOP_PATHS.window_manager_config,
    ]);
    await Promise.all([
      Promise.race([desktop.waitForWindowManager(deadline), managing]),
      paintBackground(screen, deadline),
    ]);
  },
};
