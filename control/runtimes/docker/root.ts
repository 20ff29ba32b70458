import { StringDecoder } from 'node:string_decoder';
import type { Container } from 'dockerode';
import { BOX_ENVIRONMENT } from '../../../images/image.ts';
import { untilAborted } from '../../../shared/deadline.ts';
import { frameReader } from './exec-stream.ts';

/** What dpkg needs to give files their owners, and apt to download as a user of its own. */
const CAPABILITIES = ['chown', 'dac_override', 'fowner', 'fsetid', 'kill', 'setfcap', 'setgid', 'setuid'];

// A box has no capabilities, so its root has none, and an engine gives an exec either those or all. The first
// program sheds the rest. It is root's own, and the box's seccomp profile holds throughout.
const AS_ROOT = [
  ...['/usr/bin/setpriv', '--inh-caps=-all', `--bounding-set=-all,+${CAPABILITIES.join(',+')}`],
  // The box's home folder is its user's to fill, so root must not read settings there.
  ...['/usr/bin/env', '--ignore-environment', 'HOME=/root', 'LANG=C.UTF-8', `PATH=${BOX_ENVIRONMENT.PATH}`],
];

/** Resolves with the exit code. */
export async function runAsRoot(
  container: Container,
  argv: string[],
  output: (text: string) => void,
  signal: AbortSignal,
): Promise<number> {
  const exec = await container.exec({
    Cmd: [...AS_ROOT, ...argv],
    User: '0:0',
    Privileged: true,
    WorkingDir: '/',
    AttachStdout: true,
    AttachStderr: true,
  });
  const stream = await exec.start({});
  const decoder = new StringDecoder();
  stream.on(
    'data',
    frameReader((_channel, bytes) => output(decoder.write(bytes))),
  );
  try {
    await untilAborted(
      new Promise((resolve, reject) => stream.once('close', resolve).once('error', reject)),
      signal,
    );
  } finally {
    stream.destroy();
  }
  return (await exec.inspect()).ExitCode ?? -1;
}
