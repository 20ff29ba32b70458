import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { access, constants as modes } from 'node:fs/promises';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { type Deadline, within } from '../../shared/deadline.ts';
import { errnoOf, HolmError, messageOf } from '../../shared/errors.ts';
import type { Parsed } from '../../shared/ops/table.ts';
import { environmentOf } from '../environment.ts';
import { fileError, inBox } from '../files/paths.ts';
import type { Handler } from '../handler.ts';
import { Collected, OutputPipe } from './output.ts';
import { makePipes } from './pipes.ts';

/** As timeout(1) has it. */
const TIMED_OUT_CODE = 124;

export const exec: Handler<'exec'> = async (input, { deadline, screen, body, output }) => {
  if (input.stdin !== undefined && body) {
    throw new HolmError('bad_request', 'Give the command either `stdin` or a body, not both.');
  }
  const cwd = await workingFolder(input.cwd);

  const pipes = await makePipes();
  using stdout = new OutputPipe(pipes.stdout.read);
  using stderr = new OutputPipe(pipes.stderr.read);
  const stdin = new Socket({ fd: pipes.stdin.write, readable: false, writable: true });
  using _stdin = { [Symbol.dispose]: () => stdin.destroy() };
  const child = await start(input, cwd, screen, [pipes.stdin.read, pipes.stdout.write, pipes.stderr.write]);
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
  });

  void feed(stdin, body ?? [Buffer.from(input.stdin ?? '')], deadline);
  const collected = { stdout: new Collected(), stderr: new Collected() };
  const relay = (channel: 'stdout' | 'stderr', pipe: OutputPipe): Promise<void> =>
    pipe.relay(exited, (bytes) => (output ? output(channel, bytes) : collected[channel].add(bytes)));
  const limited = within(input.timeout_ms, exited).then((code) => {
    if (code === undefined) signalGroup(child.pid, 'SIGKILL');
    return code;
  });
  try {
    const [code] = await deadline.race(
      Promise.all([limited, relay('stdout', stdout), relay('stderr', stderr)]),
    );
    return {
      code: code ?? TIMED_OUT_CODE,
      stdout: collected.stdout.text,
      stderr: collected.stderr.text,
      timed_out: code === undefined,
      cut: collected.stdout.cut || collected.stderr.cut,
    };
  } catch (error) {
    signalGroup(child.pid, 'SIGKILL');
    throw error;
  }
};

export async function workingFolder(given = '~'): Promise<string> {
  const cwd = inBox(given);
  await access(`${cwd}/`, modes.X_OK).catch((error) => {
    throw fileError(error, 'run a command in', cwd);
  });
  return cwd;
}

/** Starts the command in a process group of its own, and closes our copies of its ends of the pipes. */
async function start(
  { argv, env }: Parsed<'exec'>,
  cwd: string,
  screen: number,
  stdio: number[],
): Promise<ChildProcess> {
  const [program = '', ...args] = argv;
  try {
    const child = spawn(program, args, {
      cwd,
      env: { ...environmentOf(screen), PWD: cwd, ...env },
      stdio,
      detached: true,
    });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    throw startError(error, program);
  } finally {
    for (const descriptor of stdio) closeSync(descriptor);
  }
}

export function startError(thrown: unknown, program: string): HolmError {
  const cannot = `Cannot run ${JSON.stringify(program.slice(0, 200))}`;
  switch (errnoOf(thrown)) {
    case 'ENOENT':
    case 'ENOTDIR':
    case 'ENAMETOOLONG': {
      const repair = /[\s|&;<>]/.test(program)
        ? 'Commands get no shell: give each word on its own, or run ["sh", "-c", "…"].'
        : 'Check its name, or add its package to the spec.';
      return new HolmError('not_found', `${cannot}: the box has no such program. ${repair}`);
    }
    case 'EACCES':
      return new HolmError(
        'denied',
        `${cannot}: permission denied. It must be a file that is marked executable.`,
      );
    case 'E2BIG':
      return new HolmError(
        'bad_request',
        `${cannot}: its arguments are too long. Linux allows 128 KiB for each; send more as input.`,
      );
    case 'ERR_INVALID_ARG_VALUE':
      return new HolmError('bad_request', `${cannot}: the first word must name a program.`);
    default:
      return new HolmError('failed', `${cannot}: ${messageOf(thrown)}.`);
  }
}

async function feed(
  stdin: Socket,
  source: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  deadline: Deadline,
): Promise<void> {
  // A command need not read its input.
  stdin.on('error', () => {});
  try {
    for await (const bytes of source) {
      if (await new Promise((resolve) => stdin.write(bytes, resolve))) return;
    }
    stdin.destroy();
  } catch (error) {
    // The pipe stays open until the command is killed, so that it never takes half of its input for all of it.
    deadline.abort(HolmError.from(error));
  }
}

export function signalGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // Nobody is left in it.
  }
}
