import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, open, rm, writeFile } from 'node:fs/promises';
import type { Duplex } from 'node:stream';
import { Deadline } from '../../../shared/deadline.ts';
import { HolmError } from '../../../shared/errors.ts';
import { Undo } from '../../../shared/undo.ts';
import { searchPath } from '../programs.ts';
import type { BoxFolder, BoxState } from './box-folder.ts';
import { openImage } from './image.ts';
import type { Layout } from './layout.ts';
import { attachNetwork, HOSTS, RESOLVER } from './network.ts';
import { current, ends, family, signal, statusOf } from './processes.ts';
import { HOLD_FD, INFO_FD, sandboxCommand } from './sandbox.ts';

const START_WITHIN_MS = 30_000;
const DIE_WITHIN_MS = 30_000;
/** Only the keeper holds this descriptor, so it closes when the box has ended. */
const LIFELINE_FD = 5;

// The keeper starts nothing until it is on record, so a launcher that dies leaves no box that nobody knows of.
const KEEPER = `read -r _ || exit; "$@" </dev/null ${LIFELINE_FD}>&-; echo $? >exit`;

/** Starts a box's processes, detached from this one. The caller holds the box's lock. */
export async function launch(layout: Layout, folder: BoxFolder, before: BoxState): Promise<void> {
  using deadline = new Deadline(START_WITHIN_MS, 'Starting the sandbox');
  const command = sandboxCommand(layout, folder, await openImage(layout, before.image), before);
  await writeReadable(folder.path('hosts'), HOSTS);
  await writeReadable(folder.path('resolv.conf'), before.network ? RESOLVER : '');
  for (const name of ['exit', 'log'] as const) await rm(folder.path(name), { force: true });

  await using afterwards = new Undo();
  const log = await open(folder.path('log'), 'ax', 0o600);
  afterwards.add(() => log.close());
  const keeper = spawn('sh', ['-c', KEEPER, 'holm-box', ...command], {
    cwd: folder.root,
    env: { PATH: searchPath() },
    detached: true,
    stdio: ['pipe', log.fd, log.fd, 'pipe', 'pipe', 'pipe'],
  });
  await once(keeper, 'spawn');
  keeper.unref();
  const pipe = (fd: number): Duplex => keeper.stdio[fd] as Duplex;
  for (const fd of [0, INFO_FD, HOLD_FD, LIFELINE_FD]) {
    pipe(fd).on('error', () => {});
    afterwards.add(() => pipe(fd).destroy());
  }

  const state: BoxState = { ...before, keeper: statusOf(keeper.pid ?? 0), init: undefined, slirp: undefined };
  const failure = async (what: string): Promise<HolmError> => {
    return new HolmError(
      'failed',
      `${what}:\n${await folder.logTail()}\n\`holm doctor\` says what is missing.`,
    );
  };
  await using undo = new Undo();
  undo.add(() => kill(state));
  folder.write(state);
  pipe(0).write('\n');

  const pid = await deadline.race(firstPid(pipe(INFO_FD)));
  const init = pid === undefined ? undefined : statusOf(pid);
  if (!init) throw await failure('bubblewrap could not start the box');
  state.init = init;
  if (state.network) {
    state.slirp = await deadline.race(attachNetwork(init.parent, pipe(LIFELINE_FD), log.fd));
    if (!state.slirp) throw await failure('slirp4netns could not give the box a network');
  }
  folder.write(state);
  undo.keep();
}

/** Ends all of a box's processes, and resolves when they are gone. */
export async function kill({ keeper, init, slirp }: BoxState): Promise<void> {
  // The kernel ends a PID namespace with its first process. The keeper follows once that is done.
  const doomed = current(init) || !keeper ? [init] : family(keeper).slice(1).reverse();
  for (const process of [...doomed, slirp]) signal(process, 'SIGKILL');
  if (!init) signal(keeper, 'SIGKILL');
  for (const process of [init, keeper, slirp]) {
    if (await ends(process, DIE_WITHIN_MS)) continue;
    throw new HolmError(
      'failed',
      `Process ${process?.pid} of the box was killed and has not ended. It may be waiting on a disk; try again later.`,
    );
  }
}

/** Reads bwrap's report. The keeper holds the descriptor too, so it closes only if the start fails. */
async function firstPid(info: Duplex): Promise<number | undefined> {
  let report = '';
  for await (const piece of info.iterator({ destroyOnReturn: false })) {
    report += piece;
    if (report.includes('}')) return JSON.parse(report)['child-pid'];
  }
  return undefined;
}

async function writeReadable(path: string, content: string): Promise<void> {
  await writeFile(path, content);
  await chmod(path, 0o644);
}
