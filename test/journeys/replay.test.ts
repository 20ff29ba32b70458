import { afterAll, beforeAll, expect, test } from 'vitest';
import { Computer } from '../../index.ts';
import { pending } from '../../shared/bell.ts';
import { refused } from '../agent/browser/support.ts';
import { runHolm, succeed } from '../cli/holm.ts';
import { connect } from '../control/mcp/client.ts';
import { launchBox } from '../support/box.ts';
import { startHolmd } from '../support/holmd.ts';
import { nativeDesktop, start } from '../support/native.ts';
import { ask } from '../support/rest.ts';
import { ORIGINS, startSite } from '../support/site.ts';

let holmd;
beforeAll(async () => {
  holmd = await startHolmd();
});
afterAll(() => holmd.stop());

const launch = (options) => launchBox({ server: holmd.url, ...options });
const holm = (...words) => runHolm(['--server', holmd.url, ...words]);
const seqOf = async (computer, text) =>
  (await computer.trace()).find(({ event }) => JSON.stringify(event).includes(text)).seq;

/** Takes up a fork that another surface made, to be removed at the end of the test. */
async function adopt(id) {
  const computer = await Computer.attach(id, { server: holmd.url });
  return Object.assign(computer, {
    [Symbol.asyncDispose]: () => computer.remove().finally(() => computer.disconnect()),
  });
}

/** Opens a page that is `now` in a fork. Which one is served hangs on a file that is too large to be replayed. */
async function openChanging(computer, was, now) {
  const site = await startSite(computer);
  await computer.files.write('/tmp/source', Buffer.alloc(9 * 1024 ** 2));
  await site.put('<title>Thanks</title>', '/thanks');
  await site.put('<title>Refused</title>', '/refused');
  const path = await site.handle(`(_, response) => response.setHeader('content-type', 'text/html')
    .end(require('fs').existsSync('/tmp/source') ? ${JSON.stringify(was)} : ${JSON.stringify(now)})`);
  const page = await computer.browser.open(ORIGINS.main + path);
  const { elements } = await page.snapshot();
  return { page, refs: elements.map(({ ref }) => `@${ref}`) };
}

const row = (name) =>
  `<li>${name} <button type=button onclick="this.form.gone.value = '${name}'">Delete</button>`;
const form = ({ rows = ['Alice', 'Bob', 'Carol'], action = '/thanks', field = 'Name', banner = '' } = {}) =>
  `<title>Order</title>${banner}<form action=${action}><label>${field} <input name=name></label>
  <label>Password <input type=password name=word></label><label><input type=checkbox name=gift> Gift</label>
  <select name=size aria-label=Size><option>S<option>L</select><input type=hidden name=gone>
  <ul>${rows.map(row).join('')}</ul><button onclick="return confirm('Sure?')">Send</button></form>`;

test('a form filled in by references, one command at a time, forks to the same result', async () => {
  await using source = await launch();
  // The fork's page has the same controls under other references and in other places.
  const moved = form({ rows: ['Carol', 'Dan', 'Alice', 'Bob'], banner: '<a href=#>Offers</a>' });
  const { refs } = await openChanging(source, form(), moved);
  const [name, word, gift, size, , bob, , send] = refs;
  const browser = (...words) => holm('browser', source.id, ...words);
  for (const words of [
    ['fill', name, 'Ada'],
    ['fill', word, 'hunter2'],
    ['check', gift],
    ['select', size, 'L'],
    ['click', bob],
  ])
    await succeed(browser(...words));
  expect((await browser('click', send)).stderr).toContain('confirm dialog');
  await succeed(browser('dialog', 'accept'));
  const sent = async (computer) => (await computer.browser.frontPage()).evaluate('location.href');
  expect(await sent(source)).toBe(`${ORIGINS.main}/thanks?name=Ada&word=hunter2&gift=on&size=L&gone=Bob`);

  const { code, stdout, stderr } = await holm('fork', source.id);
  await using fork = await adopt(stdout.trim());
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/Replayed (\d+) of \1 steps.\nSkipped \d+ \(file_written\): .*over 8 MiB/),
  ]);
  expect(await sent(fork)).toBe(await sent(source));
  expect((await fork.trace()).slice(0, 2)).toMatchObject([
    { event: { kind: 'box_created' } },
    { event: { kind: 'forked_from', source: source.id } },
  ]);

  const up_to = await seqOf(source, '"check"');
  const { status, body } = await ask(holmd, 'POST', `/v1/boxes/${source.id}/fork`, { up_to });
  await using early = await adopt(body.box.id);
  const values = '[...new FormData(document.forms[0]).values()]';
  expect([status, await (await early.browser.frontPage()).evaluate(values)]).toEqual([
    201,
    ['Ada', 'hunter2', 'on', 'S', ''],
  ]);
  await refused(source.fork({ up_to: 9999 }), 'bad_request', 'no step 9999');
});

test.concurrent('when an element has gone, the fork names the step and acts on no other', async ({
  expect,
}) => {
  await using source = await launch();
  const { page, refs } = await openChanging(source, form(), form({ rows: ['Alice', 'Dan', 'Carol'] }));
  await page.fill(refs[0], 'Ada');
  await page.click(refs[5]);
  await page.fill(refs[0], 'Too far');

  await using fork = await source.fork();
  const seq = await seqOf(source, 'Delete');
  const { stopped_at, diverged, attempted, ok } = fork.replay;
  expect([stopped_at, attempted - ok]).toEqual([seq, 1]);
  expect(diverged).toMatchObject({
    seq,
    why: 'It was for button "Delete" in the row "Bob", and here there is none.',
  });
  const there = await source.traceFrame(diverged.source_frame);
  expect(Buffer.compare(there, await fork.traceFrame(diverged.fork_frame))).not.toBe(0);
  const fields = '[document.forms[0].name.value, document.forms[0].gone.value]';
  expect(await (await fork.browser.frontPage()).evaluate(fields)).toEqual(['Ada', '']);
});

test.concurrent('when a click by coordinates leads elsewhere, the fork names the step', async ({
  expect,
}) => {
  await using source = await launch();
  const link = (path) => `<a href=${path} style="position: fixed; inset: 0">Pay</a>`;
  await openChanging(source, link('/thanks'), link('/refused'));
  await source.click({ x: 600, y: 500 });
  await expect
    .poll(async () => (await source.windows.active()).title, { timeout: 30_000 })
    .toContain('Thanks');
  await source.screenshot();

  await using mcp = await connect(holmd.url);
  const { isError, text, images } = await mcp.call('fork_box', { box_id: source.id });
  await using _fork = await adopt(/box_\w{32}/.exec(text)[0]);
  expect([isError, images.length]).toEqual([true, 2]);
  expect(text).toMatch(/diverged: click at=600,500. It led to "Thanks" at .*, and here to "Refused"/);
});

test('a failure that left its mark is done again, what was cut short is listed, and a text finds no other element', async () => {
  await using source = await launch();
  const html = (word) => `<label>Phone <input oninput="value = '+1' + value.slice(-3)"></label>
    <button onclick="document.title = 'Deleted'">${word}</button>`;
  const { page } = await openChanging(source, html('Delete'), html('Delete everything'));
  await expect(page.fill('Phone', '555')).rejects.toMatchObject({ code: 'failed' });
  const phone = async (computer) =>
    (await computer.browser.frontPage()).evaluate('document.querySelector("input").value');
  const sleeping = async (signal) => {
    const started = pending();
    const call = source
      .exec(['sh', '-c', 'echo; sleep 60'], { signal, output: started.resolve })
      .catch(() => {});
    await started.promise;
    return { call };
  };
  const cancel = new AbortController();
  await sleeping(cancel.signal);
  cancel.abort();
  await expect.poll(async () => JSON.stringify(await source.trace())).toContain('cancelled');
  await sleeping();
  await page.click('Delete');

  await using fork = await source.fork();
  const { diverged, skipped } = fork.replay;
  expect(diverged.why).toBe(
    'It was for button "Delete", and here it would be for button "Delete everything".',
  );
  expect(skipped.map(({ why }) => why).join()).toMatch(/8 MiB.*cut short.*exec was still running/);
  expect(await phone(source)).not.toBe('');
  expect(await phone(fork)).toBe(await phone(source));
  expect((await fork.browser.tabs()).at(-1).title).not.toBe('Deleted');
});

test('with no server, a command that ends otherwise stops the fork, and the exit code says so', async () => {
  await using source = await launchBox({ url: 'data:text/html,<title>Start</title>' });
  await source.exec(['sh', '-c', 'cat > piped'], {
    stdin: (async function* () {
      yield Buffer.from('streamed');
    })(),
  });
  await source.files.write('/tmp/source', Buffer.alloc(9 * 1024 ** 2));
  await source.exec(['test', '-e', '/tmp/source']);

  const { code, stdout, stderr } = await runHolm(['--local', 'fork', source.id]);
  await using fork = await adopt(stdout.trim());
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/diverged: ran \["test".* ended with 0 there, and with 1 here/),
  ]);
  expect([(await fork.exec(['cat', 'piped'])).stdout, (await fork.browser.tabs())[0].title]).toEqual([
    'streamed',
    'Start',
  ]);
});

test('widgets, windows and tabs that were named by id are found again', async () => {
  await using source = await launch(nativeDesktop());
  const [first, second] = [
    await source.browser.open('data:text/html,one'),
    await source.browser.open('data:text/html,two'),
  ];
  await first.close();
  await second.evaluate('document.title = "Kept"');
  await start(source, ['mousepad']);
  const { id } = await source.windows.waitFor('mousepad');
  await source.windows.resize(id, { width: 500, height: 400 });
  const textOf = async (computer) =>
    (await computer.widgets.tree()).nodes.find(({ role }) => role === 'text');
  await source.widgets.fill(await textOf(source), 'Grüße');
  await source.widgets.press((await source.widgets.find('Search')).nodes[0]);

  await using fork = await source.fork();
  expect(fork.replay).toEqual({ attempted: 9, ok: 9, truncated: false });
  expect((await textOf(fork)).value).toBe('Grüße');
  expect(await fork.windows.active()).toMatchObject({ width: 500, height: 400 });
  expect((await fork.browser.tabs()).slice(1).map(({ title }) => title)).toEqual(['Kept']);
});
