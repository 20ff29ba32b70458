import { expect, test } from 'vitest';
import { LIMITS } from '../../shared/limits.ts';
import { sharedBox } from '../support/box.ts';
import { refusal, shell } from './support.ts';

const box = sharedBox();
const sh = (script, options?) => box().exec(['sh', '-c', script], options);
const sleepers = async (secs) => (await box().exec(['pgrep', '-cfx', `sleep ${secs}`])).stdout.trim();

test('words reach the program as they are', async () => {
  const { stdout } = await box().exec(['printf', '%s|', '$HOME', 'a b', '*', '', '日本']);
  expect(stdout).toBe('$HOME|a b|*||日本|');
});

test('a command runs at home on the display, unless told otherwise', async () => {
  const where = 'echo $PWD $DISPLAY $(whoami) $EXTRA $HOLM_BOOT';
  expect((await sh(where)).stdout).toBe('/home/box :0 box\n');
  expect((await sh(where, { cwd: '/tmp', env: { EXTRA: 'x' } })).stdout).toBe('/tmp :0 box x\n');
});

test('the exit code and signals are passed on', async () => {
  expect(await sh('echo out; echo err >&2; exit 3')).toEqual({
    code: 3,
    stdout: 'out\n',
    stderr: 'err\n',
    timed_out: false,
    cut: false,
  });
  expect((await sh('kill -TERM $$')).code).toBe(143);
});

test('the standard streams can be opened by name', async () => {
  const ran = await sh('sleep 0.1; cat /dev/stdin > /dev/stdout; echo err > /dev/stderr', { stdin: 'in' });
  expect(ran).toMatchObject({ code: 0, stdout: 'in', stderr: 'err\n' });
});

test('input is closed when none is given, and need not be read', async () => {
  expect((await box().exec(['cat'])).code).toBe(0);
  expect((await box().exec(['true'], { stdin: 'x'.repeat(5_000_000) })).code).toBe(0);
});

test('input and output stream while the command runs', async () => {
  let heard = '';
  async function* stdin() {
    yield Buffer.from('ping\n');
    await expect.poll(() => heard).toBe('ping\n');
    yield Buffer.from('pong\n');
  }
  const output = (_, bytes) => {
    heard += Buffer.from(bytes);
  };
  await box().exec(['cat'], { stdin: stdin(), output });
  expect(heard).toBe('ping\npong\n');
});

test('a command never takes half of its input for all of it', async () => {
  async function* stdin() {
    yield Buffer.from('half');
    await expect.poll(() => shell(box(), 'cat part; true')).toBe('half');
    throw new Error('the source broke');
  }
  await expect(sh('sleep 904 & cat > part; touch whole', { stdin: stdin() })).rejects.toThrow('source broke');
  await expect.poll(() => sleepers(904)).toBe('0');
  expect((await sh('test -e whole')).code).toBe(1);
});

test('a slow reader holds the command back, and loses nothing', async () => {
  let bytes = 0;
  let early = '';
  const output = async (_, chunk) => {
    if (bytes === 0) early = await shell(box(), 'sleep 1; test -e written || echo held');
    bytes += chunk.length;
  };
  await sh('head -c 20000000 /dev/zero; touch written', { output });
  expect([early, bytes]).toEqual(['held\n', 20_000_000]);
});

test('collected output is cut at its limit, between characters', async () => {
  const { code, stdout, cut } = await sh("printf x; yes 日本語 | tr -d '\\n' | head -c 9000000");
  expect([code, cut, stdout.includes('\ufffd')]).toEqual([0, true, false]);
  expect(LIMITS.collected_output_bytes - Buffer.byteLength(stdout)).toBe(1);
});

test('a timeout kills the whole group, and keeps the output so far', async () => {
  const ran = await sh('trap "" TERM; echo so far; sleep 901 & sleep 901', { timeout_ms: 2000 });
  expect(ran).toMatchObject({ code: 124, stdout: 'so far\n', timed_out: true });
  await expect.poll(() => sleepers(901)).toBe('0');
});

test('cancelling kills the whole group', async () => {
  const cancel = new AbortController();
  const running = sh('sleep 902 & sleep 902', { signal: cancel.signal });
  await expect.poll(() => sleepers(902)).toBe('2');
  cancel.abort();
  await expect(running).rejects.toThrow('cancelled');
  await expect.poll(() => sleepers(902)).toBe('0');
});

test('a background child neither holds the call up nor dies of writing later', async () => {
  const child = 'until [ -e go ]; do sleep 0.05; done; head -c 1000000 /dev/zero && echo lived > after';
  const { stdout } = await sh(`(${child}) & seq 100000`);
  expect(stdout.split('\n').slice(-2)).toEqual(['100000', '']);
  await expect(box().exec(['pkill', '-x', 'node'])).rejects.toThrow('agent');
  await box().files.write('go', '');
  await expect.poll(() => shell(box(), 'cat after; true')).toBe('lived\n');
});

test('a background child that floods the output does not hold the call up', async () => {
  const { code, stderr } = await sh('yes & echo $! >&2');
  expect([code, (await sh(`kill ${stderr}`)).code]).toEqual([0, 0]);
});

test.each([
  [['no-such-program'], {}, 'not_found', 'no such program'],
  [['ls -l'], {}, 'not_found', 'no shell'],
  [['/etc/passwd'], {}, 'denied', 'executable'],
  [[''], {}, 'bad_request', 'must name a program'],
  [['echo', 'x'.repeat(200_000)], {}, 'bad_request', 'too long'],
  [['ls'], { cwd: '/nowhere' }, 'not_found', '/nowhere'],
])('a command that cannot start says why (%#)', async (argv, options, code, words) => {
  await expect(box().exec(argv, options)).rejects.toMatchObject(refusal(code, words));
});

test('commands leave no descriptors open in the agent', async () => {
  const pipes = () => shell(box(), 'sleep 0.3; ls -l /proc/$PPID/fd | grep -c pipe:');
  const before = await pipes();
  await Promise.allSettled([
    sh('true'),
    sh('sleep 1 &'),
    sh('sleep 9', { timeout_ms: 1 }),
    box().exec(['nope']),
  ]);
  await expect.poll(pipes).toBe(before);
});
