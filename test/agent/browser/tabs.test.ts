import { expect, test } from 'vitest';
import { ORIGINS, sharedSite } from '../../support/site.ts';
import { refused } from './support.ts';

const { box, open, put, handle } = sharedSite();
const browser = () => box().browser;

test('tabs are opened, labelled, raised and closed, and a closed one is never replaced', async () => {
  const mail = await open('<title>Mail</title>', { label: 'mail' });
  const other = await open('<title>Other</title>');
  expect((await browser().tabs()).slice(1)).toMatchObject([
    { id: mail.id, title: 'Mail', label: 'mail', visible: false },
    { id: other.id, title: 'Other', visible: true },
  ]);
  await box().screenshot({ tab: 'mail' });
  await expect
    .poll(() => Promise.all([mail, other].map((page) => page.evaluate('document.visibilityState'))))
    .toEqual(['visible', 'hidden']);
  await box().press('ctrl+Tab');
  expect((await browser().frontPage()).id).toBe(other.id);

  const moved = await open('<title>Moved</title>', { target: 'current', label: 'mail' });
  expect([moved.id, (await mail.info()).label]).toEqual([other.id, undefined]);
  await browser().page('mail').close();
  await refused(browser().page('mail').read(), 'not_found', 'no tab "mail"', mail.id);
});

test('history moves back and forward, and says when it cannot', async () => {
  const page = await open(`<button onclick="history.pushState(0, '', '/pushed')">Push</button>`);
  const first = page.opened.url;
  await refused(page.back(), 'failed', 'no page to go back to');
  expect(await page.click('Push')).toMatchObject({ navigated: true, url: `${ORIGINS.main}/pushed` });
  expect(await page.back()).toMatchObject({ navigated: true, url: first });
  const second = (await page.navigate(`localhost:8200${await put('Second')}`)).url;
  expect((await page.back()).url).toBe(first);
  expect((await page.forward()).url).toBe(second);
  await page.evaluate('window.mark = 1');
  expect(await page.reload()).toMatchObject({ navigated: false, changed: true });
  expect(await page.evaluate('window.mark')).toBe(null);
});

test('no new tab has its blank start to go back to, however its arrival is timed', async () => {
  for (let round = 0; round < 10; round++)
    await refused((await open('Hello')).back(), 'failed', 'no page to go back to');
});

test('an address that does not load is an error, and leaves no tab', async () => {
  await refused(browser().open('http://localhost:8299/'), 'failed', 'ERR_CONNECTION_REFUSED');
  await refused(browser().open('two words'), 'bad_request', 'not an address');
  expect(await browser().tabs()).toHaveLength(1);
  expect((await browser().open(`${ORIGINS.main}/missing`)).opened.notes.join()).toMatch('status 404');
});

test('a click reports the tab that it opened, even one that closes itself', async () => {
  const popup = await put(
    `<title>Sign in</title><button onclick="opener.postMessage('in'); window.close()">Allow</button>`,
  );
  const brief = await put(`<script>opener.postMessage('brief'); window.close()</script>`);
  const page =
    await open(`<script>heard = []; onmessage = (e) => heard.push(e.data)</script><a href="${popup}">Link</a><a href="${popup}" target=_blank>Blank</a>
    <button onclick="window.open('${popup}', 'p', 'width=400,height=300')">Popup</button><button onclick="window.open('${brief}')">Brief</button><button>Nothing</button>`);
  const { tab } = await page.click('Popup');
  expect(tab).toMatchObject({ title: 'Sign in', url: ORIGINS.main + popup, visible: true });
  expect((await browser().page(tab.id).click('Allow')).notes).toEqual(['The tab has closed.']);
  await refused(browser().page(tab.id).click('Allow'), 'not_found');
  expect((await page.click('Brief')).tab).toBeDefined();
  await expect.poll(() => page.evaluate('heard')).toEqual(['in', 'brief']);

  expect(await page.click('Link', { new_tab: true })).toMatchObject({
    navigated: false,
    tab: { title: 'Sign in', visible: true },
  });
  expect((await page.click('Blank')).tab.url).toBe(ORIGINS.main + popup);
  await refused(page.click('Nothing', { new_tab: true }), 'denied', 'opened no new tab');
});

test('an action says when the script that it set off has failed', async () => {
  const page = await open('<button onclick="missing()">Save</button><button>Other</button>');
  expect((await page.click('Save')).notes).toEqual([expect.stringContaining('missing is not defined')]);
  expect((await page.click('Other')).notes).toBe(undefined);
});

test('an alert is accepted and reported, and a confirm or a prompt waits for its answer', async () => {
  const page = await open(
    `<button onclick="alert('One'); alert('Two')">Alert</button><button onclick="setTimeout(() => window.answer = confirm('Sure?'))">Confirm</button>`,
  );
  expect((await page.click('Alert')).alerts).toEqual(['One', 'Two']);
  await refused(page.click('Confirm'), 'denied', 'confirm dialog: "Sure?"');
  await refused(page.snapshot(), 'denied', 'Nothing was done', 'Sure?');
  expect((await page.info()).dialog).toBe('Sure?');
  await box().screenshot();
  await page.dismissDialog();
  expect(await page.evaluate('answer')).toBe(false);

  await refused(page.evaluate(`window.answer = prompt('Name?')`), 'denied', 'Name?');
  await page.acceptDialog('Ann');
  expect(await page.evaluate('answer')).toBe('Ann');
  await refused(page.acceptDialog(), 'failed', 'No dialog');
});

test('a dialog on loading or leaving is reported, and one answered on the screen is over', async () => {
  await refused(
    open(
      `<script>answer = confirm('Adult?')</script><button onclick="onbeforeunload = () => true">Edit</button><a href=about:blank>Leave</a>`,
      { label: 'asks' },
    ),
    'denied',
    'Adult?',
  );
  const page = browser().page('asks');
  // A dialog takes no keys until it has been on the screen for a moment.
  await expect
    .poll(
      async () =>
        (
          await box()
            .press('Escape')
            .then(() => page.info())
        ).dialog,
    )
    .toBe(undefined);
  expect(await page.evaluate('answer')).toBe(false);

  await page.click('Edit');
  await refused(page.click('Leave'), 'denied', 'leave-page');
  expect(await page.dismissDialog()).toMatchObject({ navigated: false });
  const next = ORIGINS.main + (await put('Next'));
  await refused(page.navigate(next), 'denied', 'leave-page');
  expect(await page.acceptDialog()).toMatchObject({ navigated: true, url: next });
});

test('an action reports its download, which can be waited for and read at once', async () => {
  const slow = await handle((_, response) => {
    response.writeHead(200, {
      'content-type': 'text/csv',
      'content-disposition': 'attachment; filename=slow.csv',
      'content-length': 4000,
    });
    response.write('a'.repeat(2000));
    setTimeout(() => response.end('b'.repeat(2000)), 1500);
  });
  const broken = await handle((request, response) => {
    response.writeHead(200, { 'content-type': 'application/zip', 'content-length': 9000 });
    response.write('a'.repeat(2000), () => setTimeout(() => request.socket.destroy(), 100));
  });
  const page =
    await open(`<a href="${slow}?delay=400">Slow</a><a href="${slow}" target=_blank>Tab</a><a href="${broken}">Broken</a>
    <button onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['blob'])), download: 'a.txt' }).click()">Blob</button>`);
  expect(await page.click('Slow')).toMatchObject({ navigated: false, downloads: [{ name: 'slow.csv' }] });
  const done = await browser().waitForDownload();
  expect(done).toMatchObject({ state: 'completed', bytes: 4000, path: '/home/box/Downloads/slow.csv' });
  expect((await box().files.read(done.path)).length).toBe(4000);

  for (const name of ['a.txt', 'a (1).txt']) {
    const [{ id }] = (await page.click('Blob')).downloads;
    expect(await browser().waitForDownload({ download: id })).toMatchObject({ name, bytes: 4 });
  }
  await refused(browser().waitForDownload({ within_ms: 100 }), 'timeout', 'No new download');
  expect((await page.click('Tab')).downloads).toHaveLength(1);
  const [{ id }] = (await page.click('Broken')).downloads;
  await refused(browser().waitForDownload({ download: id }), 'failed', 'broke off');
  expect((await browser().open(ORIGINS.main + slow)).opened.downloads).toHaveLength(1);
  expect(await browser().downloads()).toHaveLength(6);
});

test('a group has cookies and storage of its own', async () => {
  const page = await open('');
  await page.evaluate(`localStorage.who = 'one'; document.cookie = 'who=one'`);
  const group = await browser().createGroup();
  const other = await group.open(page.opened.url);
  expect(await other.evaluate('[localStorage.who, document.cookie]')).toEqual([null, '']);
  expect(await other.info()).toMatchObject({ group: group.id, visible: true });
  await page.bringToFront();
  await expect.poll(() => page.visible()).toBe(true);
  await group.close();
  expect(await other.info()).toBe(undefined);
  await refused(group.open('about:blank'), 'not_found');
  expect((await browser().cdp('Browser.getVersion')).product).toMatch('Chrome');
  await refused(page.cdp('No.such'), 'failed', "wasn't found");
});

test('page steps run in a batch, which lists the tabs that they opened', async () => {
  const url = ORIGINS.main + (await put('<input aria-label=Name>'));
  const { results, tabs, stopped_at } = await box().batch([
    { type: 'open_url', url, label: 'form' },
    { type: 'on_page', what: { op: 'fill', query: 'Name', text: 'A' } },
    { type: 'type', text: 'nn' },
    { type: 'look', what: { role: 'textbox' } },
    { type: 'on_tab', tab: 'form', close: true },
    { type: 'read', what: { tab: 'form' } },
  ]);
  expect([tabs, stopped_at]).toMatchObject([[{ label: 'form', url }], 5]);
  expect(results[3].out).toMatchObject({ is: 'elements', saw: [{ value: 'Ann' }] });
});
