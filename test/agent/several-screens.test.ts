import { expect, test } from 'vitest';
import { sharedBox } from '../support/box.ts';
import { showPage } from '../support/page.ts';
import { callAgent, shell } from './support.ts';

const box = sharedBox({ spec: { desktop: { screens: 2, width: 800, height: 600 } } });

test('each screen has its own display, pointer and clipboard', async () => {
  for (const number of [0, 1]) {
    await box()
      .screen(number)
      .move({ x: 100 + number, y: 300 });
    await box().screen(number).setClipboard(`of ${number}`);
  }
  for (const number of [0, 1]) {
    expect(await box().screen(number).cursor()).toEqual({ x: 100 + number, y: 300 });
    expect(await box().screen(number).clipboard()).toBe(`of ${number}`);
  }
});

test('each screen has its own session bus', async () => {
  const argv =
    'dbus-send --session --print-reply=literal --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetId';
  const [first, second] = await Promise.all(
    [0, 1].map((screen) => callAgent(box(), { op: 'exec', screen, input: { argv: argv.split(' ') } })),
  );
  for (const { stdout } of [first, second]) expect(stdout).toMatch(/[0-9a-f]{32}/);
  expect(first.stdout).not.toBe(second.stdout);
});

test("an X11 program opens on its command's screen, and gets that screen's keys", async () => {
  const terminals = [0, 1].map((screen) => {
    const argv = ['xterm', '-e', 'sh', '-c', `head -n 1 > /tmp/typed-${screen}`];
    return callAgent(box(), { op: 'exec', screen, input: { argv } });
  });
  for (const number of [0, 1]) await box().screen(number).windows.waitFor('xterm');
  for (const number of [1, 0]) await box().screen(number).type(`on ${number}\n`);
  await Promise.all(terminals);
  expect(await shell(box(), 'cat /tmp/typed-0 /tmp/typed-1')).toBe('on 0\non 1\n');
});

test('keys, clicks and what is held down stay on their screen', async () => {
  const html = `<body style="height:100vh"><script>for (const type of ['keydown', 'mousedown', 'wheel'])
    addEventListener(type, (event) => report([type, event.key ?? event.button, event.shiftKey].join()))</script>`;
  const screens = [0, 1].map((number) => box().screen(number));
  const pages = [];
  for (const screen of screens) pages.push(await showPage(box(), html, screen));
  await screens[0].keyDown('shift');
  await Promise.all([screens[0].click(pages[0].at(50, 50)), screens[1].type('bc')]);
  await screens[1].click(pages[1].at(50, 50), { button: 'middle' });
  await screens[0].keyUp('shift');
  // Whatever had strayed would have arrived before this.
  for (const screen of screens) await screen.type('z');
  await expect.poll(pages[0].reports).toEqual(['keydown,Shift,true', 'mousedown,0,true', 'keydown,z,false']);
  await expect
    .poll(pages[1].reports)
    .toEqual(['keydown,b,false', 'keydown,c,false', 'mousedown,1,false', 'keydown,z,false']);
});

test('a long batch holds up its own screen, and not the other', async () => {
  const argv = ['sh', '-c', 'touch begun; until [ -e over ]; do sleep 0.05; done'];
  const running = box().batch([{ type: 'exec', what: { argv } }]);
  await shell(box(), 'until [ -e begun ]; do sleep 0.05; done');
  const done = [];
  const queued = box()
    .move({ x: 10, y: 300 })
    .then(() => done.push(0));
  const other = box().screen(1);
  expect((await other.batch([{ type: 'click', at: { x: 20, y: 300 } }])).stopped_at).toBeNull();
  await other.type('a');
  await other.screenshot();
  done.push(1);
  await box().files.write('over', '');
  await Promise.all([running, queued]);
  expect(done).toEqual([1, 0]);
});

test("a batch on one screen goes on through the loss of the other's browser", async () => {
  const hold = { type: 'exec', what: { argv: ['sh', '-c', 'until [ -e free ]; do sleep 0.05; done'] } };
  const running = box().batch([hold, { type: 'click' }]);
  await shell(box(), 'pkill -KILL -f "[b]rowser-1"');
  await box().screen(1).click({ x: 100, y: 300 });
  await box().files.write('free', '');
  expect((await running).stopped_at).toBeNull();
});

test('the agent ends the box at its deadline, and fails the call in flight', async () => {
  const running = box()
    .exec(['sleep', '100'])
    .catch((error) => error);
  await callAgent(box(), { op: 'set_deadline', input: { expires_at_ms: Date.now() + 2000 } });
  expect(await running).toMatchObject({ code: 'gone' });
  await expect
    .poll(() =>
      box()
        .info()
        .then(
          ({ state }) => state,
          ({ code }) => code,
        ),
    )
    .toBe('gone');
});
