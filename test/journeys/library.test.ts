import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Computer, HolmError } from '../../index.ts';
import { publicOps } from '../../shared/ops/table.ts';
import { launchBox } from '../support/box.ts';
import { startHolmd } from '../support/holmd.ts';
import { showPage } from '../support/page.ts';
import { RUNTIMES } from '../support/runtimes.ts';

const folder = mkdtempSync(join(tmpdir(), 'holm-library-'));
afterAll(() => rmSync(folder, { recursive: true }));

describe.each(['in this process', 'over HTTP'])('%s', (way) => {
  let holmd;
  let computer;
  let options;

  beforeAll(async () => {
    holmd = way === 'over HTTP' ? await startHolmd() : undefined;
    options = { server: holmd?.url ?? null };
    computer = await launchBox({ ...options, placement: { runtime: holmd ? RUNTIMES[0] : RUNTIMES.at(-1) } });
  });
  afterAll(() => holmd?.stop());

  test('the pointer and the keys reach a page', async () => {
    const page = await showPage(
      computer,
      `<input style="width:300px;height:40px" onchange="report(value)">
       <script>
         for (const kind of ['mousedown', 'mouseup', 'dblclick']) addEventListener(kind, (e) => e.clientY > 99 && report(kind + e.clientX));
         onwheel = (e) => report(e.deltaY > 0 ? 'down' : 'up');
       </script>`,
    );
    await computer.click(page.at(20, 20));
    await computer.type('née 猫');
    await computer.keyDown('shift');
    await computer.press(['left', 'ctrl+home']);
    expect(await computer.keyUp('shift')).toEqual({ was_down: true });
    await computer.press('ctrl+c');
    expect(await computer.clipboard()).toBe('née 猫');
    await computer.setClipboard('!');
    await computer.press(['end', 'ctrl+v', 'enter']);
    await computer.doubleClick(page.at(10, 200));
    await computer.drag(page.at(100, 200), page.at(150, 200));
    await computer.path([page.at(200, 200), page.at(220, 250), page.at(250, 200)]);
    await computer.mouseDown(page.at(300, 200));
    await computer.move(page.at(350, 200));
    await computer.mouseUp();
    await computer.scroll({ dy: 1, at: page.at(400, 200) });
    const strokes = [
      [100, 150],
      [200, 250],
      [300, 350],
    ].flatMap(([from, to]) => [`mousedown${from}`, `mouseup${to}`]);
    const double = ['mousedown10', 'mouseup10', 'mousedown10', 'mouseup10', 'dblclick10'];
    await expect.poll(page.reports).toEqual(['née 猫!', ...double, ...strokes, 'down']);
    expect(await computer.screen(0).cursor()).toEqual(page.at(400, 200));

    await computer.waitUntilStill();
    const frame = await computer.screenshot();
    expect(Buffer.from(frame.png).subarray(1, 4).toString()).toBe('PNG');
    expect(await computer.screenshot({ have: frame.hash })).toMatchObject({ unchanged: true });
  });

  test('files go in and out, and a failed download leaves the local file alone', async () => {
    const [local, bytes] = [join(folder, 'file'), randomBytes(5_000_000)];
    writeFileSync(local, bytes);
    await computer.files.upload(local, 'sub/file');
    writeFileSync(local, 'precious');
    await expect(computer.files.download('sub/absent', local)).rejects.toMatchObject({ code: 'not_found' });
    expect([readdirSync(folder), readFileSync(local, 'utf8')]).toEqual([['file'], 'precious']);
    await computer.files.download('sub/file', local);
    expect(readFileSync(local).equals(bytes)).toBe(true);
    await expect(computer.files.upload(join(folder, 'absent'), 'x')).rejects.toThrow('no such file');

    await computer.files.write('sub/note.txt', Readable.from([Buffer.from('a '), Buffer.from('needle')]));
    expect((await computer.files.list('sub')).entries.map(({ name }) => name)).toEqual(['file', 'note.txt']);
    expect((await computer.files.grep('needle', 'sub', { include: '*.txt' })).matches[0].text).toBe(
      'a needle',
    );
    expect((await computer.files.glob('*.txt', { path: 'sub' })).paths).toEqual(['/home/box/sub/note.txt']);
  });

  test('a command streams both ways, and cancelling a call ends its command', async () => {
    const heard = [];
    const output = (_channel, bytes) => void heard.push(bytes);
    const stdin = Readable.from([Buffer.from('shout')]);
    expect((await computer.exec(['tr', 'a-z', 'A-Z'], { stdin, output })).code).toBe(0);
    expect(heard.join('')).toBe('SHOUT');

    const running = async () => (await computer.exec(['pgrep', '-x', 'sleep'])).code === 0;
    const cancel = new AbortController();
    const call = computer.exec(['sleep', '100'], { signal: cancel.signal }).catch((error) => error);
    await expect.poll(running).toBe(true);
    cancel.abort();
    expect(await call).toBeInstanceOf(HolmError);
    await expect.poll(running).toBe(false);
  });

  test('leaving a scope keeps a box that was attached and removes one that was launched', async () => {
    const listed = async () => (await Computer.list(options)).map(({ id }) => id);
    {
      await using attached = await Computer.attach(computer.id.slice(0, 14), options);
      expect((await attached.pause()).state).toBe('paused');
    }
    expect(await listed()).toContain(computer.id);
    expect((await computer.resume()).desktop).toBe('same');
    await computer[Symbol.asyncDispose]();
    expect(await listed()).not.toContain(computer.id);
  });
});

test.each(RUNTIMES)(
  'a program that imports the package hears no warning, and exits without disconnecting, on %s',
  async (runtime) => {
    const program = `
    import { Computer } from 'holm';
    const computer = await Computer.launch({ spec: { policy: { network: false } }, placement: { runtime: '${runtime}' } });
    await computer.click({ x: 500, y: 500 });
    const { signal } = new AbortController();
    await Promise.all(Array.from({ length: 12 }, () => computer.cursor({ signal })));
    console.log(computer.id);`;
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [
      '--input-type=module',
      '-e',
      program,
    ]);
    await using computer = await Computer.attach(stdout.trim(), { server: null });
    expect(await computer.cursor()).toEqual({ x: 500, y: 500 });
    await computer.remove();
    expect(stderr).not.toMatch(/\(node:\d+\)/);
  },
);

test('every operation has a method', () => {
  const files = ['index.ts', ...readdirSync('shared/sdk').map((name) => `shared/sdk/${name}`)];
  const source = files.map((file) => readFileSync(file, 'utf8')).join('');
  expect(
    Object.keys(publicOps).filter((op) => !new RegExp(`(call(er)?\\(\\s*|op: )'${op}'`).test(source)),
    // A ticket comes with its socket's whole address, and a server's chores are its scheduler's.
  ).toEqual(['viewer_origin', 'prune', 'run_jobs']);
});
