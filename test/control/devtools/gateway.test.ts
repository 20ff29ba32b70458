import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadSigningKey } from '../../../control/auth/signing-key.ts';
import { Computer } from '../../../index.ts';
import { signToken } from '../../../shared/link/token.ts';
import { runHolm } from '../../cli/holm.ts';
import { sharedBox } from '../../support/box.ts';
import { startHolmd } from '../../support/holmd.ts';
import { ask, dial } from './support.ts';

const TOKEN = 'marker-token-0123456789';
const BEARER = { authorization: `Bearer ${TOKEN}` };
const MIB = 1024 * 1024;

const box = sharedBox({ spec: { desktop: { screens: 2 } } });
let holmd;
let address;
const mint = (query = '') =>
  ask(`${holmd.url}/v1/boxes/${box().id}/cdp${query}`, { method: 'POST', headers: BEARER });

beforeAll(async () => {
  holmd = await startHolmd({ HOLM_SERVER_TOKEN: TOKEN });
  address = (await mint()).json;
});
afterAll(() => holmd.stop());

async function newTab() {
  const { json } = await ask(`${address.url}/json/new?about:blank`, { method: 'PUT' });
  return { ...json, [Symbol.asyncDispose]: () => ask(`${address.url}/json/close/${json.id}`) };
}

test('an address lasts an hour, and does not hold the server token', () => {
  expect(address.expires_at_ms - Date.now()).toBeCloseTo(3_600_000, -6);
  expect(address.ws_url).toContain(`${address.url.replace('http', 'ws')}/devtools/browser/`);
  expect(JSON.stringify(address)).not.toContain(TOKEN);
});

test.each([
  ['?ttl_secs=0', 'ttl_secs'],
  ['?ttl_secs=86401', '24 hours'],
  ['?ttl_secs=soon', 'ttl_secs'],
  ['?ttl_secs=60&direct=true', 'no token to expire'],
  ['?screen=2', 'no screen 2'],
])('%s is refused', async (query, words) => {
  expect(await mint(query)).toMatchObject({ status: 400, json: { message: expect.stringContaining(words) } });
});

test('--ttl counts minutes', async () => {
  const { stdout } = await runHolm(['--local', '--json', 'cdp', box().id, '--ttl', 10]);
  expect(JSON.parse(stdout).expires_at_ms - Date.now()).toBeCloseTo(600_000, -5);
});

test.each(['/json', '/json/', '/json/list', '//json/list/', '/json/version', '/json/version/?x=1'])(
  '%s names only addresses under the one given',
  async (path) => {
    const { status, text, json } = await ask(address.url + path);
    expect(status).toBe(200);
    expect(text).not.toMatch(/:9222|appspot/);
    for (const { webSocketDebuggerUrl } of [json].flat())
      expect(webSocketDebuggerUrl).toContain(`${address.url.replace('http', 'ws')}/devtools/`);
  },
);

test('tabs open, answer on their own socket, and close', async () => {
  const tab = await newTab();
  const client = await dial(tab.webSocketDebuggerUrl);
  expect((await client.send('Runtime.evaluate', { expression: '6 * 7' })).result.result.value).toBe(42);
  await tab[Symbol.asyncDispose]();
  await client.closed;
  expect(await dial(tab.webSocketDebuggerUrl)).toMatchObject({ status: 404, json: { code: 'not_found' } });
  expect((await ask(`${address.url}/json/protocol`)).json.domains.length).toBeGreaterThan(20);
});

test("a token opens its own screen's browser", async () => {
  const computer = await Computer.attach(box().id, { server: holmd.url, token: TOKEN });
  await computer.screen(1).browser.open('data:text/html,second');
  const { url } = await computer.screen(1).cdpAddress();
  await computer.disconnect();
  expect((await ask(`${url}/json`)).text).toContain('html,second');
  expect((await ask(`${address.url}/json`)).text).not.toContain('html,second');
});

test('large messages arrive whole, both ways', async () => {
  await using tab = await newTab();
  using client = await dial(tab.webSocketDebuggerUrl);
  const text = 'é😀x'.repeat(MIB);
  const { result } = await client.send('Runtime.evaluate', { expression: JSON.stringify(text) });
  expect(result.result.value === text).toBe(true);
});

test('a client that does not read holds up nobody, and loses nothing', async () => {
  await using tab = await newTab();
  using client = await dial(tab.webSocketDebuggerUrl);
  client.socket.pause();
  const answers = Array.from({ length: 40 }, () =>
    client.send('Runtime.evaluate', { expression: `'x'.repeat(${MIB})` }),
  );
  void client.send('Runtime.evaluate', { expression: 'document.title = "all sent"' });
  await expect.poll(async () => (await ask(`${address.url}/json`)).text).toContain('all sent');
  using other = await dial(address.ws_url);
  expect(await other.send('Browser.getVersion')).toHaveProperty('result.product');

  client.socket.resume();
  for (const { result } of await Promise.all(answers)) expect(result.result.value.length).toBe(MIB);
});

describe.each([
  ['HTTP', ({ url }, options) => ask(`${url}/json/version`, options)],
  ['the upgrade', ({ ws_url }, options) => dial(ws_url, options)],
])('%s', (_door, knock) => {
  const withToken = (token) => {
    const swap = (url) => url.replace(/eyJ[^/]+/, token);
    return { url: swap(address.url), ws_url: swap(address.ws_url) };
  };

  test.each([{ origin: 'https://evil.example' }, { origin: 'null' }, { host: 'evil.example' }])(
    'refuses %j, on every kind of address',
    async (headers) => {
      for (const each of [address, await box().cdpAddress(), await box().cdpAddress({ direct: true })])
        expect(await knock(each, { headers })).toMatchObject({ status: 403, json: { code: 'denied' } });
    },
  );

  test('refuses a token that is damaged, of another key or for another use, and never repeats it', async () => {
    const sign = (env, scope) =>
      signToken(loadSigningKey(env).private_key, { box: box().id, scope }, Date.now() + 60_000);
    const cases = [
      [/eyJ[^/]+/.exec(address.url)[0].slice(0, -4), 401],
      [TOKEN, 401],
      [await sign({ HOLM_SERVER_SECRET_KEY: 'ab'.repeat(32) }, 'cdp'), 401],
      [await sign(process.env, 'link'), 403],
    ];
    for (const [token, status] of cases) {
      const reply = await knock(withToken(token));
      expect(reply.status).toBe(status);
      expect(JSON.stringify(reply.json) + holmd.log()).not.toContain(token);
    }
  });
});

test('a token opens nothing but DevTools', async () => {
  const headers = { authorization: `Bearer ${/eyJ[^/]+/.exec(address.url)[0]}` };
  expect((await ask(`${holmd.url}/v1/boxes`, { headers })).status).toBe(401);
  for (const path of ['', '/devtools/inspector.html', '/jsonp'])
    expect(await ask(address.url + path)).toMatchObject({ status: 404, json: { code: 'not_found' } });
  const { origin } = new URL((await box().cdpAddress()).url);
  for (const path of ['/json', '/v1/boxes']) expect((await ask(origin + path)).status).toBe(404);
});

test('at expiry the address and its connections die, and others live on', async () => {
  const brief = (await mint('?ttl_secs=5')).json;
  const client = await dial(brief.ws_url);
  using lasting = await dial(address.ws_url);
  expect(await client.closed).toEqual({ code: 1001, reason: expect.stringContaining('expired') });
  expect(Date.now()).toBeGreaterThanOrEqual(brief.expires_at_ms);
  const refusal = { status: 401, json: { message: expect.stringContaining('expired') } };
  expect(await ask(`${brief.url}/json`)).toMatchObject(refusal);
  expect(await dial(brief.ws_url)).toMatchObject(refusal);
  expect(await lasting.send('Browser.getVersion')).toHaveProperty('result');
});

test('an address outlives the browser that it was made for', async () => {
  const client = await dial(address.ws_url);
  void client.send('Browser.close');
  await client.closed;
  await expect
    .poll(async () => (await ask(`${address.url}/json/version`)).json.webSocketDebuggerUrl ?? address.ws_url)
    .not.toBe(address.ws_url);
  using again = await dial(address.ws_url);
  expect(await again.send('Browser.getVersion')).toHaveProperty('result');
});
