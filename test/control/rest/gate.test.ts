import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { ROUTES } from '../../../control/rest/routes.ts';
import { Computer } from '../../../index.ts';
import { startHolmd } from '../../support/holmd.ts';

const TOKEN = 'marker-token-0123456789';
const BEARER = { authorization: `Bearer ${TOKEN}` };
let holmd;

beforeAll(async () => {
  holmd = await startHolmd({ HOLM_SERVER_TOKEN: TOKEN, HOLM_PUBLIC_URL: 'https://boxes.example.com' });
});
afterAll(() => holmd.stop());

// fetch will not send a Host of our choosing.
async function ask(method, path, headers) {
  const [response] = await once(request(holmd.url + path, { method, headers }).end(), 'response');
  const text = (await response.toArray()).join('');
  return { status: response.statusCode, headers: response.headers, text };
}

function upgrade(headers) {
  return new Promise((resolve) => {
    const socket = new WebSocket(`${holmd.url.replace('http', 'ws')}/v1/link`, { headers });
    socket.on('open', () => resolve({ status: 101 }) ?? socket.close());
    socket.on('unexpected-response', (_, response) => resolve({ status: response.resume().statusCode }));
  });
}

const DOORS = {
  REST: (headers) => ask('GET', '/v1/boxes', headers),
  calls: (headers) => ask('POST', '/v1/calls/list_boxes', headers),
  MCP: (headers) => ask('POST', '/mcp', headers),
  'an upgrade': upgrade,
};

describe.each(Object.entries(DOORS))('%s', (_door, knock) => {
  test.each([
    ['no token', {}, 401],
    ['a wrong token', { authorization: `Bearer ${TOKEN}x` }, 401],
    ['a foreign Origin', { ...BEARER, origin: 'https://evil.example' }, 403],
    ['another local Origin', { ...BEARER, origin: 'http://127.0.0.1:1' }, 403],
    ['a null Origin', { ...BEARER, origin: 'null' }, 403],
    ['a foreign Host', { ...BEARER, host: 'evil.example' }, 403],
    ['a Host that only begins like loopback', { ...BEARER, host: '127.0.0.1.evil.example' }, 403],
  ])('refuses %s', async (_fault, headers, status) => {
    expect((await knock(headers)).status).toBe(status);
  });

  test('lets in a client with no Origin, and a page at the public URL', async () => {
    expect([401, 403]).not.toContain((await knock(BEARER)).status);
    const page = { ...BEARER, host: 'boxes.example.com', origin: 'https://boxes.example.com' };
    expect([401, 403]).not.toContain((await knock(page)).status);
  });
});

test('every route but health needs the token', async () => {
  for (const { method, url } of ROUTES) {
    const { status, text, headers } = await ask(method, url.replace(/:\w+/g, '0'));
    expect([url, status, JSON.parse(text).code]).toEqual([url, 401, 'denied']);
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  }
  expect(JSON.parse((await ask('GET', '/v1/health')).text)).toEqual({ ok: true, service: 'holm-server' });
});

test('the library sends the token, and no error or log shows it', async () => {
  expect(await Computer.runtimes({ server: holmd.url, token: TOKEN })).not.toEqual([]);
  await expect(
    Computer.launch({ server: holmd.url, token: 'another-token-0123456789' }),
  ).rejects.toMatchObject({
    code: 'denied',
    status: 401,
  });
  const echoed = await ask('GET', `/v1/boxes/${TOKEN}`, BEARER);
  expect(echoed.status).toBe(404);
  expect(echoed.text + holmd.log()).not.toContain(TOKEN);
});

test.each([
  [{ HOLM_SERVER_TOKEN: 'short' }, 'shorter than 16'],
  [{ HOLM_SERVER_ADDR: '0.0.0.0:0' }, 'With no token'],
  [{ HOLM_SERVER_ADDR: '8080' }, 'a host and a port'],
  [{ HOLM_SERVER_SECRET_KEY: 'not-a-key' }, 'must hold 32 bytes'],
  [{ HOLM_STORAGE_BACKEND: 'tape' }, 'HOLM_STORAGE_BACKEND'],
])('holmd does not start with %j', async (env, message) => {
  await expect(startHolmd(env)).rejects.toThrow(message);
});

test('holmd says so when its port is taken', async () => {
  await expect(startHolmd({ HOLM_SERVER_ADDR: new URL(holmd.url).host })).rejects.toThrow('is in use');
});
