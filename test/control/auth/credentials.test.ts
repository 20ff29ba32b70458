import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SignJWT, UnsecuredJWT } from 'jose';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { readSettings } from '../../../control/settings.ts';
import { startHolmd } from '../../support/holmd.ts';
import { connect } from '../mcp/client.ts';
import { SECRET, signerNamed, startConsole } from './console.ts';
import { ask, OPERATOR, SCHEDULER, serve } from './support.ts';

const UNLINKED = { HOLM_CONSOLE_URL: '', HOLM_CONSOLE_SECRET: '' };
// It passes the funds check, and then fails with a 400 before there is a box.
const NOWHERE = { placement: { runtime: 'none' } };

let console, holmd, folder, on_disk;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'holm-auth-'));
  on_disk = { HOLM_STORAGE_BACKEND: 'local', HOLM_STATE_DIR: folder };
  console = await startConsole();
  holmd = await serve(console, on_disk);
});
afterEach(async () => {
  await holmd[Symbol.asyncDispose]();
  await console[Symbol.asyncDispose]();
  rmSync(folder, { recursive: true });
});

test('only a credential that is right in every claim gets in', async () => {
  const { token, key, secsFromNow: at, signer } = console;
  const claims = { iss: 'console', aud: 'holmd', ws: 'ours', role: 'member', exp: at(60) };
  const good = {
    'a call token': token(),
    'one that says so': token({ kind: 'call' }),
    'one with no kid': token({}, { ...signer, kid: undefined }),
    'one just expired': token({ exp: at(-29) }),
    'one nearly valid': token({ nbf: at(29) }),
    'a key': key('k'),
    'a key that will expire': key('k', { exp: at(60) }),
  };
  const bad = {
    expired: token({ exp: at(-31) }),
    early: token({ nbf: at(31) }),
    'no exp': token({ exp: undefined }),
    'another issuer': token({ iss: 'other' }),
    'another audience': token({ aud: 'holm-agent' }),
    'no workspace': token({ ws: undefined }),
    'an empty workspace': token({ ws: '' }),
    'the role operator': token({ role: 'operator' }),
    'the role scheduler': token({ role: 'scheduler' }),
    'an unknown kind': token({ kind: 'other' }),
    "a stranger's signature": token({}, signerNamed('first')),
    'no signature': new UnsecuredJWT(claims).encode(),
    'the public key as an HMAC secret': new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256', kid: 'first' })
      .sign(Buffer.from(signer.jwk.x, 'base64url')),
    'a key with no sub': key(undefined),
    'an expired key': key('k', { exp: at(-31) }),
    'a key as a token': (await key('k', { exp: at(60) })).replace('holm_sk_', ''),
    'a token as a key': `holm_sk_${await token({ sub: 'k' })}`,
    "the console's secret": SECRET,
    rubbish: 'holm_sk_a.b.c',
  };
  for (const [name, bearer] of Object.entries(good))
    expect.soft(await holmd.statusFor(bearer), name).toBe(200);
  for (const [name, bearer] of Object.entries(bad))
    expect.soft(await holmd.statusFor(bearer), name).toBe(401);
});

test('with a console and no token, nobody is the operator, and holmd may listen off loopback', async () => {
  await using tokenless = await serve(console, { HOLM_SERVER_TOKEN: '' });
  expect([await tokenless.statusFor(), await tokenless.statusFor(OPERATOR)]).toEqual([401, 401]);
  expect((await tokenless.ask(await console.token({ role: 'admin' }), 'GET /metrics')).status).toBe(403);
  expect(readSettings({ ...console.env, HOLM_SERVER_ADDR: '0.0.0.0:80' }).host).toBe('0.0.0.0');
});

test('a pinned key is taken in each form, and nothing is fetched in its place', async () => {
  const pinned = signerNamed('pinned');
  const pem = pinned.publicKey.export({ format: 'pem', type: 'spki' });
  writeFileSync(join(folder, 'key.pem'), pem);
  const spki = pinned.publicKey.export({ format: 'der', type: 'spki' });
  const forms = [
    pem,
    pem.replaceAll('\n', '\\n'),
    spki.toString('base64'),
    spki.subarray(-32).toString('base64'),
  ];
  for (const env of [
    ...forms.map((form) => ({ HOLM_CONSOLE_PUBLIC_KEY: form })),
    { HOLM_CONSOLE_PUBLIC_KEY_FILE: join(folder, 'key.pem') },
  ]) {
    await using server = await serve(console, env);
    expect(await server.statusFor(console.token({}, pinned))).toBe(200);
    expect(await server.statusFor(console.token())).toBe(401);
  }
  expect(console.asked).toEqual([]);
});

test('with a pinned key and no address there are call tokens, and no API keys', async () => {
  await using server = await serve(console, { ...UNLINKED, HOLM_CONSOLE_PUBLIC_KEY: console.signer.jwk.x });
  expect([await server.statusFor(console.token()), await server.statusFor(console.key('k'))]).toEqual([
    200, 401,
  ]);
});

const pemOf = (key) => key.export({ format: 'pem', type: key.type === 'public' ? 'spki' : 'pkcs8' });

test.each([
  ['needs HOLM_CONSOLE_SECRET', { HOLM_CONSOLE_URL: 'https://console.test' }],
  ['Set HOLM_CONSOLE_URL', { HOLM_CONSOLE_SECRET: SECRET }],
  ['must be an address', { HOLM_CONSOLE_URL: 'console.test', HOLM_CONSOLE_SECRET: SECRET }],
  ['must hold an Ed25519', { HOLM_CONSOLE_PUBLIC_KEY: 'c2hvcnQ=' }],
  ['must hold an Ed25519', { HOLM_CONSOLE_PUBLIC_KEY: pemOf(generateKeyPairSync('x25519').publicKey) }],
  ['holds a private key', { HOLM_CONSOLE_PUBLIC_KEY: pemOf(signerNamed('').privateKey) }],
  ['cannot be read', { HOLM_CONSOLE_PUBLIC_KEY_FILE: '/no/such/file' }],
  ['Unset one', { HOLM_CONSOLE_PUBLIC_KEY: 'a', HOLM_CONSOLE_PUBLIC_KEY_FILE: 'b' }],
])('a bad setting is refused with "%s"', (message, env) => {
  expect(() => readSettings(env)).toThrow(message);
});

test('a new signing key works at once, and a withdrawn one stops within five minutes', async () => {
  const [second, third] = [signerNamed('second'), signerNamed('third')];
  expect(await holmd.statusFor(console.token())).toBe(200);
  console.keys = [{ kid: 'second', crv: 'X25519', x: third.jwk.x }, { kty: 'RSA' }, second.jwk];
  const together = await Promise.all([1, 2, 3].map(() => holmd.statusFor(console.token({}, second))));
  expect(together).toEqual([200, 200, 200]);
  expect(await holmd.statusFor(console.token())).toBe(401);
  expect(await holmd.statusFor(console.token({}, { ...third, kid: 'second' }))).toBe(401);

  console.keys = [second.jwk, third.jwk];
  console.now_ms += 29_999;
  expect(await holmd.statusFor(console.token({}, third))).toBe(401);
  expect(console.timesAsked('keys.json')).toBe(2);
  console.now_ms += 1;
  expect(await holmd.statusFor(console.token({}, third))).toBe(200);

  console.keys = [third.jwk];
  console.now_ms += 300_000;
  expect(await holmd.statusFor(console.token({}, second))).toBe(401);
});

test('a revoked key stops within 30 seconds, on an open link and in an MCP session too', async () => {
  const [key, other] = [await console.key('k'), await console.key('other')];
  const of_closed = await console.key('c', { ws: 'closed' });
  const link = await holmd.link(key);
  await using mcp = await connect(holmd.url, { HOLM_SERVER_TOKEN: key });
  console.revoked = { keys: ['k'], workspaces: ['closed'] };
  console.now_ms += 29_999;
  await link.call({ op: 'list_states', input: {} });
  await mcp.ok('list_boxes');
  expect(console.timesAsked('revoked')).toBe(1);

  console.now_ms += 1;
  await expect(link.call({ op: 'list_states', input: {} })).rejects.toMatchObject({
    code: 'denied',
    status: 401,
  });
  await expect(mcp.call('list_boxes')).rejects.toThrow('revoked');
  expect(await Promise.all([key, of_closed, other].map(holmd.statusFor))).toEqual([401, 401, 200]);

  console.revoked = {};
  console.now_ms += 30_000;
  expect(await holmd.statusFor(key)).toBe(200);
});

test('a call token that expires stops on a link that it opened', async () => {
  const link = await holmd.link(await console.token({ exp: console.secsFromNow(60) }));
  console.now_ms += 91_000;
  await expect(link.call({ op: 'list_states', input: {} })).rejects.toMatchObject({ status: 401 });
});

test('no key works before the first list, and the last list outlasts an outage', async () => {
  const statuses = () =>
    Promise.all([console.key('good'), console.key('bad'), console.token()].map(holmd.statusFor));
  console.down = ['revoked'];
  expect(await statuses()).toEqual([503, 503, 200]);
  [console.down, console.revoked] = [[], { keys: ['bad'] }];
  console.now_ms += 2000;
  expect(await statuses()).toEqual([200, 401, 200]);

  console.revoked = { keys: 'not a list' };
  console.now_ms += 30_000;
  expect(await statuses()).toEqual([200, 401, 200]);
  console.down = ['revoked', 'keys.json'];
  console.now_ms += 3_600_000;
  expect(await statuses()).toEqual([200, 401, 200]);
});

test('a push holds at once here, within 5 seconds on another server, and until its time', async () => {
  await using other = await serve(console, on_disk);
  const keys = [
    await console.key('k'),
    await console.key('c', { ws: 'closed' }),
    await console.key('spared'),
  ];
  const statuses = (server) => Promise.all(keys.map(server.statusFor));
  expect([await statuses(holmd), await statuses(other)].flat()).toEqual(Array(6).fill(200));

  expect(await console.push(holmd.url, { keys: ['k'] })).toBe(204);
  const until_ms = console.now_ms + 60_000;
  expect(await console.push(holmd.url, { keys: ['k'], workspaces: ['closed'], until_ms })).toBe(204);
  expect(await statuses(holmd)).toEqual([401, 401, 200]);
  console.now_ms += 5000;
  expect(await statuses(other)).toEqual([401, 401, 200]);

  console.now_ms = until_ms;
  await console.push(other.url, {});
  await using restarted = await serve(console, on_disk);
  for (const server of [holmd, restarted]) expect(await statuses(server)).toEqual([401, 200, 200]);
  expect(readdirSync(join(folder, 'revoked'))).toHaveLength(1);
});

test('a push that is forged, altered, old or malformed bars nothing', async () => {
  const push = (manner, content = { keys: ['k'] }) => console.push(holmd.url, content, manner);
  expect(await push({ secret: 'another' })).toBe(401);
  expect(await push({ sent: '{"keys":["k"]}' }, { keys: [] })).toBe(401);
  expect([await push({ age_secs: 301 }), await push({ age_secs: -301 })]).toEqual([401, 401]);
  expect(await push({}, { keys: 'k' })).toBe(400);
  expect(await holmd.statusFor(console.key('k'))).toBe(200);
  expect(await push({ age_secs: 300 })).toBe(204);
});

test('each minute the console hears which keys were used, and a report that fails is made good', async () => {
  const afterAMinute = async () => {
    console.now_ms += 60_000;
    await holmd.ask(SCHEDULER, 'POST /v1/jobs/run');
    return console.reports.splice(0);
  };
  const use = async (key_id) => {
    console.now_ms += 1;
    await holmd.statusFor(console.key(key_id));
    return console.now_ms;
  };
  console.revoked = { keys: ['revoked'] };
  await holmd.statusFor(console.token({ sub: 'a person' }));
  await use('revoked');
  await use('a');
  const first = { a: await use('a'), b: await use('b') };
  expect(await afterAMinute()).toEqual([first]);

  const second = { b: await use('b') };
  console.down = ['usage'];
  expect(await afterAMinute()).toEqual([]);
  console.down = [];
  second.c = await use('c');
  expect(await afterAMinute()).toEqual([second]);
  expect(await afterAMinute()).toEqual([]);
});

test('a launch needs funds: a yes is kept, a no is 402, and silence leaves the last answer', async () => {
  const token = await console.token({ ws: 'a b&c' });
  const launch = async (bearer = token) => (await holmd.ask(bearer, 'POST /v1/boxes', NOWHERE)).status;
  console.down = ['funds'];
  expect([await launch(), await launch(OPERATOR)]).toEqual([503, 400]);
  console.down = [];
  expect(await launch()).toBe(400);

  console.broke = { 'a b&c': 'The card was declined' };
  console.now_ms += 9999;
  expect(await launch()).toBe(400);
  console.now_ms += 1;
  console.down = ['funds'];
  expect(await launch()).toBe(400);
  console.down = [];
  await expect((await holmd.link(token)).call({ op: 'launch', input: NOWHERE })).rejects.toMatchObject({
    code: 'denied',
    status: 402,
    message: expect.stringContaining('The card was declined'),
  });
  expect([await launch(), await launch(await console.token())]).toEqual([402, 400]);
  console.down = ['funds'];
  expect(await launch()).toBe(503);
});

test('holmd polls by itself, reports as it stops, and lets no credential into a log, an error or the store', async () => {
  const env = { ...console.env, ...on_disk, HOLM_SERVER_TOKEN: OPERATOR, CRON_SECRET: SCHEDULER };
  await using real = await startHolmd(env);
  await expect.poll(() => console.asked.toSorted()).toEqual(['keys.json', 'revoked']);

  const key = await console.key('k');
  const forged = await console.token({}, signerNamed('first'));
  const markers = [key, await console.token(), forged, OPERATOR, SCHEDULER, SECRET];
  const written = [];
  for (const marker of markers) {
    const headers = { 'x-request-id': marker, 'idempotency-key': marker.slice(-200) };
    written.push((await ask(real.url, marker, 'POST /v1/boxes', NOWHERE, headers)).text);
    written.push((await ask(real.url, key, `GET /v1/${marker}`)).text);
  }
  written.push((await ask(real.url, 'marker-of-a-stranger', 'GET /v1/boxes')).text);
  expect(await console.push(real.url, { keys: ['other'] })).toBe(204);
  expect(await real.stop()).toBe(0);
  expect(console.reports).toEqual([{ k: expect.any(Number) }]);

  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(files.length).toBeGreaterThan(3);
  expect(real.log()).toContain('"workspace":"ours"');
  written.push(
    real.log(),
    ...files.map(({ parentPath, name }) => name + readFileSync(join(parentPath, name))),
  );
  for (const marker of [...markers, 'marker-of-a-stranger'])
    expect(written.join('\n')).not.toContain(marker.slice(-20));
});
