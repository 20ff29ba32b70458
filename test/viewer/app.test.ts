import { afterEach, describe, expect, test } from 'vitest';
import { loadSigningKey } from '../../control/auth/signing-key.ts';
import { ticketFor } from '../../shared/viewer/pass.ts';
import { connect } from '../control/mcp/client.ts';
import { sharedBox } from '../support/box.ts';
import { startHolmd } from '../support/holmd.ts';
import { showApp } from './app-host.ts';
import { BELOW, FIELD, showForm } from './form.ts';
import { CHROMIUM, pixelIn, placeIn, sharedPerson, statusIs } from './person.ts';

const URI = 'ui://holm/screen.html';

test('the page and its tools are declared, to ChatGPT too', async () => {
  await using mcp = await connect();
  const domains = ['http://127.0.0.1:*', 'ws://127.0.0.1:*'];
  const resource = {
    uri: URI,
    mimeType: 'text/html;profile=mcp-app',
    _meta: {
      ui: { csp: { connectDomains: domains }, prefersBorder: true },
      'openai/widgetCSP': { connect_domains: domains },
      'openai/widgetPrefersBorder': true,
      'openai/widgetDescription': expect.any(String),
    },
  };
  expect((await mcp.client.listResources()).resources).toMatchObject([{ ...resource, name: 'screen' }]);
  expect((await mcp.client.readResource({ uri: URI })).contents).toMatchObject([resource]);
  await expect(mcp.client.readResource({ uri: 'ui://holm/other' })).rejects.toThrow(URI);

  const called = { 'openai/widgetAccessible': true };
  const shows = {
    ...called,
    ui: { resourceUri: URI },
    'openai/outputTemplate': URI,
    'openai/toolInvocation/invoking': expect.any(String),
    'openai/toolInvocation/invoked': expect.any(String),
  };
  const { tools } = await mcp.client.listTools();
  expect(Object.fromEntries(tools.map(({ name, _meta }) => [name, _meta]))).toEqual({
    launch_box: shows,
    open_screen: shows,
    hand_over: shows,
    reclaim_screen: called,
    record: called,
    screen_status: { ...called, ui: { visibility: ['app'] }, 'openai/visibility': 'private' },
  });
});

describe.skipIf(!CHROMIUM)('in a host', () => {
  const box = sharedBox({ spec: { desktop: { width: 1000, height: 700 } } });
  const visit = sharedPerson();
  afterEach(() => box().reclaim());
  const openScreen = (mcp) => mcp.ok('open_screen', { box_id: box().id });

  test('a person watches, takes over, types, gives back and records, with no server', async () => {
    const { holds } = await showForm(box());
    await using mcp = await connect();
    const result = await openScreen(mcp);
    const ticket = new URL(result._meta.vnc.url).searchParams.get('ticket');
    expect(JSON.stringify([result.content, result.structuredContent])).not.toContain(ticket);

    const { page, app, src, press } = await showApp(visit, mcp, result);
    await statusIs(app, 'Watching');
    await expect.poll(() => pixelIn(app, BELOW)).toBe(0x0000ff);
    await expect.poll(async () => (await app.locator('canvas').boundingBox()).width).toBeCloseTo(760, -1);

    await press('Take over');
    await statusIs(app, 'You have control');
    await expect(box().type('no')).rejects.toMatchObject({ code: 'denied' });
    const waited = mcp.ok('wait_for_person', { box_id: box().id });
    await page.mouse.click(...(await placeIn(app, FIELD)));
    await page.keyboard.type('Grüße 世界');
    await holds('Grüße 世界');
    await press('Give back');
    await waited;
    await statusIs(app, 'Watching');

    const isRecording = async () =>
      (await mcp.ok('screen_status', { box_id: box().id })).structuredContent.recording;
    await press('Record');
    await expect.poll(isRecording).toBe(true);
    await press('Stop recording');
    await app.getByRole('button', { name: 'Record', exact: true }).waitFor();
    await app.getByRole('alert').getByText('.mp4').waitFor();
    expect(await isRecording()).toBe(false);
    expect(page.faults).toEqual([`asked for ${src}`]);
  });

  test("through a holmd, an old result gets a fresh ticket, and a hand-over leaves the chat's keys alone", async () => {
    await using holmd = await startHolmd();
    await using mcp = await connect(holmd.url);
    const result = await openScreen(mcp);
    const pass = { box: box().id, screen: 0, embedded: true, expires_at_ms: Date.now() - 60_000 };
    const expired = await ticketFor(loadSigningKey(process.env).private_key, pass);
    result._meta.vnc.url = result._meta.vnc.url.replace(/ticket=.*/, `ticket=${expired}`);
    const { page, app, called } = await showApp(visit, mcp, result);
    await statusIs(app, 'Watching');
    expect(called).toEqual(['screen_status']);

    await page.getByLabel('Chat').focus();
    await box().handOver();
    await statusIs(app, 'You have control');
    await page.keyboard.type('mine');
    expect(await page.getByLabel('Chat').inputValue()).toBe('mine');
  });

  test("a holmd's public origin is in the policy, the socket and the link, over HTTP and stdio", async () => {
    const token = 'a-token-of-some-length';
    await using holmd = await startHolmd({ HOLM_PUBLIC_URL: 'https://boxes.test', HOLM_SERVER_TOKEN: token });
    const env = { HOLM_SERVER_URL: holmd.url, HOLM_SERVER_TOKEN: token };
    for (const way of [
      [holmd.url, env],
      [undefined, env],
    ]) {
      await using mcp = await connect(...way);
      const [{ _meta }] = (await mcp.client.readResource({ uri: URI })).contents;
      expect(_meta.ui.csp.connectDomains).toEqual(['https://boxes.test', 'wss://boxes.test']);
      const result = await openScreen(mcp);
      expect(result._meta.vnc.url).toMatch(/^wss:\/\/boxes\.test\//);
      expect(result.text).toContain('https://boxes.test/');
    }
  });

  test('it says why there is no picture: a host that blocks it, a call that failed, a box that is gone', async () => {
    await using mcp = await connect();
    const says = async (words, ...shown) =>
      (await showApp(visit, mcp, ...shown)).app.getByText(words).waitFor();
    const [result, box_id] = [await openScreen(mcp), `box_${'0'.repeat(32)}`];
    await says('This host blocks the live screen', result, { connectDomains: [] });
    await says('not_found', await mcp.call('open_screen', { box_id }));
    await says('not_found', { content: [], structuredContent: { ...result.structuredContent, box_id } });
  });
});
