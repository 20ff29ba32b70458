import { StringDecoder } from 'node:string_decoder';
import type { Container } from 'dockerode';
import { BOX_ENVIRONMENT } from '../../../images/image.ts';
import { untilAborted } from '../../../shared/deadline.ts';
import { frameReader } from './exec-stream.ts';

// The box's home folder is its user's to fill, so root must not look for settings there.
const OWN_ENVIRONMENT = ['/usr/bin/env', '-i', 'HOME=/root', 'LANG=C.UTF-8', `PATH=${BOX_ENVIRONMENT.PATH}`];

/** Resolves with the exit code. Like all in a box, root has no capabilities: it only owns the system's files. */
export async function runAsRoot(
  container: Container,
  argv: string[],
  output: (text: string) => void,
  signal: AbortSignal,
): Promise<number> {
  const exec = await container.exec({
    Cmd: [...OWN_ENVIRONMENT, ...argv],
    User: '0:0',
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
