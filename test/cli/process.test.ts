import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sharedBox } from '../support/box.ts';
import { startHolmd } from '../support/holmd.ts';
import { runHolm, startHolm, succeed } from './holm.ts';

const computer = sharedBox();
const isRunning = async (pattern) => (await computer().exec(['pgrep', '-f', pattern])).code === 0;

describe.each(['no server', 'a holmd'])('with %s', (mode) => {
  let holmd;
  beforeAll(async () => {
    if (mode === 'a holmd') holmd = await startHolmd();
  });
  afterAll(() => holmd?.stop());
  const where = (server = holmd) => (server ? ['--server', server.url] : ['--local']);
  const exec = (...argv) => startHolm([...where(), 'exec', computer().id, '--', ...argv]);

  test('exec streams both ways, and ends with its command though input is still open', async () => {
    const { child, ended } = exec('sh', '-c', 'echo first; read word; echo "got $word"');
    await once(child.stdout, 'data');
    child.stdin.write('second\n');
    expect(await ended).toMatchObject({ code: 0, stdout: 'first\ngot second\n', stderr: '' });
  });

  test('a reader that stalls holds the command back, and then gets every byte', async () => {
    const { child, ended } = exec('sh', '-c', 'head -c 100000000 /dev/zero');
    await once(child.stdout, 'data');
    child.stdout.pause();
    // Meanwhile as much again passes through another call, so the first has had the time to finish.
    expect((await exec('head', '-c', '100000000', '/dev/zero').ended).bytes.length).toBe(100_000_000);
    expect(await isRunning('^head -c 100000000')).toBe(true);
    child.stdout.resume();
    expect((await ended).bytes.length).toBe(100_000_000);
  });

  test('a closed pipe ends the command quietly', async () => {
    const { child, ended } = exec('yes', 'piped');
    await once(child.stdout, 'data');
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 141, stderr: '' });
    await expect.poll(() => isRunning('^yes piped')).toBe(false);
  });

  test('Ctrl-C ends the command in the box', async () => {
    const { child, ended } = exec('sh', '-c', 'echo up; exec sleep 987');
    await once(child.stdout, 'data');
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
    await expect.poll(() => isRunning('^sleep 987')).toBe(false);
  });

  test('a cancelled launch leaves nothing', async () => {
    const env = { HOLM_SERVER_SECRET_KEY: randomBytes(32).toString('hex') };
    await using own = holmd && (await startHolmd(env));
    // With no server, a listing shows whatever the runtimes hold under this key.
    const listed = () => succeed(runHolm(['--local', 'ls'], { env }));
    const { child, ended } = startHolm([...where(own), 'new', '--no-network', '--screens', 4], { env });
    await expect.poll(listed, { timeout: 60_000 }).not.toBe('');
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ code: 130, stdout: '' });
    await expect.poll(listed).toBe('');
  });
});
