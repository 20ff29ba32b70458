import { existsSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { log } from '../../shared/log.ts';
import { DESKTOP_PATHS, profileOf } from '../../shared/screen-layout.ts';
import { processStatus } from './process-status.ts';
import { Program } from './program.ts';

const LOCKS = ['SingletonLock', 'SingletonSocket', 'SingletonCookie'];
/** With these gone, restoring the last session brings back its cookies and none of its tabs. */
const OLD_TABS = ['Default/Sessions', 'Default/Sessions_Encrypted'];
/** What Chromium says where the kernel or a security profile denies it namespaces. */
const SANDBOX_REFUSED =
  /No usable sandbox|Failed to move to new (PID )?namespace|SUID sandbox helper|sandbox\/linux\/services\/credentials\.cc/;

export function sandboxIsOn(): boolean {
  return !existsSync(DESKTOP_PATHS.no_sandbox);
}

/** The Chromium that runs on this screen's profile already, whoever started it. */
export function findBrowser(screen: number): Program | undefined {
  const role = { name: 'Chromium', screen };
  const inherited = Program.inherit(role);
  if (inherited) return inherited;
  try {
    // The lock is a link to "host-pid". After a stop, that pid may be anybody's.
    const pid = Number(
      readlinkSync(join(profileOf(screen), 'SingletonLock'))
        .split('-')
        .at(-1),
    );
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    const holds = command.includes(profileOf(screen)) && !command.includes('--type=');
    return holds && processStatus(pid)?.state === 'running' ? Program.adopt(role, pid) : undefined;
  } catch {
    return undefined;
  }
}

export function startBrowser(screen: number): Promise<Program> {
  // Chromium will not break a lock that was taken under another host name.
  for (const lock of LOCKS) rmSync(join(profileOf(screen), lock), { force: true });
  for (const tabs of OLD_TABS) rmSync(join(profileOf(screen), tabs), { force: true, recursive: true });
  return Program.start({ name: 'Chromium', screen }, [DESKTOP_PATHS.browser, 'about:blank']);
}

/** Turns the sandbox off for this run of the box, if the sandbox is what kept `browser` from starting. */
export function dropSandboxIfRefused(browser: Program): void {
  if (!SANDBOX_REFUSED.test(browser.output())) return;
  log(`Chromium's sandbox cannot start here, so it runs without.${browser.lastWords()}`);
  writeFileSync(DESKTOP_PATHS.no_sandbox, '');
}
