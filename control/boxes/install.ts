import { appNamed } from '../../images/apps.ts';
import { liveInstallCommand } from '../../images/apt.ts';
import { HolmError } from '../../shared/errors.ts';
import { INSTALL_WITHIN_MS } from '../../shared/ops/apps.ts';
import type { Output, Parsed } from '../../shared/ops/table.ts';
import type { Context } from '../handlers.ts';
import { BuildLog, progressTo } from '../runtimes/build.ts';

/** Below the shortest idle limit. An install goes past the agent, which would otherwise see no use. */
const IN_USE_EVERY_MS = 20_000;

export async function installApps(
  { apps }: Parsed<'install_apps'>,
  { fleet, id, deadline, output }: Context,
): Promise<Output<'install_apps'>> {
  const { entry, record } = await fleet.directory.running(id);
  const { runtime } = entry;
  const names = [...new Set(apps)];
  const wanted = names.map((name) => ({ name, app: appNamed(name, record.spec.apps ?? {}) }));
  const instead = `Open a box with it: holm new --app ${names.join(',')}`;
  if (!runtime.runAsRoot)
    throw new HolmError('unsupported', `${entry.name} cannot install into a running box. ${instead}`);
  if (record.spec.policy?.network === false)
    throw new HolmError('unsupported', `An install needs a network, and this box has none. ${instead}`);

  const { signal } = deadline;
  const present = async (): Promise<string[]> =>
    (await fleet.links.call(id, { op: 'list_apps', input: {}, signal })).apps;
  const in_use = setInterval(() => present().catch(() => {}), IN_USE_EVERY_MS);
  using _in_use = { [Symbol.dispose]: () => clearInterval(in_use) };

  for (const { name, app } of wanted) {
    if ((await present()).includes(name)) continue;
    if (app.packages?.length) {
      deadline.obstacle = `apt is installing ${name}`;
      const log = new BuildLog(progressTo(output), `The app ${name} could not be installed`);
      // It ends by itself, even if its caller has gone.
      const argv = ['timeout', `${INSTALL_WITHIN_MS / 1000}`, ...liveInstallCommand(app)];
      const code = await runtime.runAsRoot(id, argv, (text) => log.write(text), signal);
      // The box may have been stopped or removed under it, and then that is the cause.
      if (code !== 0) throw await fleet.directory.running(id).then(() => log.failure());
    }
    if (!(await present()).includes(name)) {
      const repair = 'Check its command and its packages.';
      throw new HolmError('failed', `The packages of ${name} are in, but the box cannot open it. ${repair}`);
    }
    await fleet.links.call(id, { op: 'furnish', input: { apps: [name] }, signal });
  }
  return { installed: names };
}
