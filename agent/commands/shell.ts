import { accessSync, closeSync, constants, openSync, writeSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { ReadStream } from 'node:tty';
import { pending } from '../../shared/bell.ts';
import { ptyAddonPath } from '../../shared/boot.ts';
import type { Deadline } from '../../shared/deadline.ts';
import { errnoOf, HolmError } from '../../shared/errors.ts';
import { Unframer } from '../../shared/link/framing.ts';
import { contentOf } from '../../shared/terminal.ts';
import { environmentOf } from '../environment.ts';
import type { Handler } from '../handler.ts';
import { signalGroup, startError, workingFolder } from './exec.ts';
import { OutputPipe } from './output.ts';

// A terminal gives no sign that it has room for input again.
const POLL_MS = 10;
const SAME_ID = -1;

/** node-pty's addon. Its JavaScript drops the last output of a program whose reader is slow, so it is not used. */
interface Addon {
  fork(
    program: string,
    args: string[],
    env: string[],
    cwd: string,
    columns: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    macos_helper: string,
    exited: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, columns: number, rows: number, width_px: number, height_px: number): void;
}

function addon(): Addon {
  return require(ptyAddonPath(process.arch));
}

export const shell: Handler<'shell'> = async (input, { deadline, screen, body, output }) => {
  if (!body || !output) throw new HolmError('bad_request', 'A terminal needs a call that streams both ways.');
  const {
    columns,
    rows,
    argv: [program = '', ...args],
  } = input;
  const cwd = await workingFolder(input.cwd);
  const env = { ...environmentOf(screen), PWD: cwd, TERM: 'xterm-256color', ...input.env };
  requireProgram(program, cwd, Object(env).PATH);

  const exited = pending<number>();
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const { fd, pid, pty } = addon().fork(
    program,
    args,
    variables,
    cwd,
    columns,
    rows,
    SAME_ID,
    SAME_ID,
    true,
    '',
    (code, signal) => exited.resolve(signal ? 128 + signal : code),
  );
  // While the other end is open here too, the program's exit is no hang-up, which would cut its output off.
  const held = openSync(pty, constants.O_RDWR | constants.O_NOCTTY);
  using _held = { [Symbol.dispose]: () => closeSync(held) };
  const socket = new ReadStream(fd);
  using pipe = new OutputPipe(fd, socket);
  feed(body, fd, () => !socket.destroyed, deadline).catch((error) => {
    if (!socket.destroyed) deadline.abort(HolmError.from(error));
  });
  try {
    await deadline.race(pipe.relay(exited.promise, (bytes) => output('stdout', bytes)));
    return { code: await deadline.race(exited.promise) };
  } catch (error) {
    signalGroup(pid, 'SIGHUP');
    throw error;
  }
};

/** The addon would only print its failure to the terminal, and exit with 1. */
function requireProgram(program: string, cwd: string, path: string): void {
  const folders = program.includes('/') ? [''] : path.split(delimiter);
  let failure: unknown;
  for (const folder of folders) {
    try {
      accessSync(resolve(cwd, folder, program), constants.X_OK);
      return;
    } catch (error) {
      failure = error;
    }
  }
  throw startError(failure, program);
}

async function feed(
  body: AsyncIterable<Uint8Array>,
  fd: number,
  isOpen: () => boolean,
  deadline: Deadline,
): Promise<void> {
  const messages = new Unframer();
  for await (const piece of body) {
    for (const message of messages.take(piece)) {
      const content = contentOf(message);
      // Once the terminal is closed, its descriptor's number may be another file's.
      if (!isOpen()) return;
      if (!(content instanceof Uint8Array)) {
        addon().resize(fd, content.columns, content.rows, 0, 0);
        continue;
      }
      for (let sent = 0; sent < content.length && isOpen(); ) {
        try {
          sent += writeSync(fd, content, sent);
        } catch (error) {
          if (errnoOf(error) !== 'EAGAIN') throw error;
          await deadline.pass(POLL_MS);
        }
      }
    }
  }
}
