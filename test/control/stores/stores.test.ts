import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { loadSigningKey } from '../../../control/auth/signing-key.ts';
import { openBackend } from '../../../control/stores/open.ts';
import { Store } from '../../../control/stores/store.ts';
import { Computer } from '../../../index.ts';
import { refused } from '../../agent/browser/support.ts';
import { startHolmd } from '../../support/holmd.ts';
import { ORIGINS, sharedSite } from '../../support/site.ts';
import { SERVERS } from './servers.ts';

const FIXTURE = JSON.parse(readFileSync(new URL('format-1.json', import.meta.url), 'utf8'));
const KEY = loadSigningKey({ HOLM_SERVER_SECRET_KEY: FIXTURE.secret_key });
const { box, open } = sharedSite({ spec: { desktop: { width: 400, height: 300 } } });

const idOf = (digits) => `box_${digits.padEnd(32, '0')}`;
const known = (digits, gone) => ({
  record: { version: 1, id: idOf(digits), runtime: 'docker', created_at_ms: 1, spec: {}, placement: {} },
  expires_at_ms: 2,
  gone,
});

describe.each(Object.keys(SERVERS))('the %s store', (kind) => {
  const is_durable = kind !== 'memory';
  const opened = [];
  let server;
  let count = 0;
  beforeAll(async () => {
    server = await SERVERS[kind]();
  });
  afterEach(() => Promise.all(opened.splice(0).map((each) => each.close())));
  afterAll(() => server.end());

  const fresh = async () => ({ HOLM_STORAGE_BACKEND: kind, ...(await server.fresh(`s${count++}`)) });
  async function backendAt(env) {
    const backend = await openBackend(env ?? (await fresh()));
    opened.push(backend);
    return backend;
  }

  test('keeps any bytes, and lists keys in order', async () => {
    const backend = await backendAt();
    for (const value of [randomBytes(3_000_000), Buffer.alloc(0), Buffer.from([0, 255, 39])]) {
      await backend.put('a/b_1', value);
      expect(value.equals(await backend.get('a/b_1'))).toBe(true);
    }
    for (const key of ['a/bz', 'a/b-1', 'a/b1', 'a/c', 'ab/b']) await backend.put(key, Buffer.of(1));
    expect(await backend.keys('a/b')).toEqual(['a/b-1', 'a/b1', 'a/b_1', 'a/bz']);
    expect([await backend.keys('a/b_'), await backend.keys('none/')]).toEqual([['a/b_1'], []]);
    for (const key of ['a/c', 'a/c', 'none/c']) await backend.delete(key);
    expect(await backend.get('a/c')).toBe(undefined);
  });

  test('lists more keys than one page of S3 has', async () => {
    const backend = await backendAt();
    const keys = Array.from({ length: 1010 }, (_, index) => `many/${10_000 + index}`);
    for (let at = 0; at < keys.length; at += 20)
      await Promise.all(keys.slice(at, at + 20).map((key) => backend.put(key, Buffer.of(1))));
    expect(await backend.keys('many/')).toEqual(keys);
  });

  test('of twenty racing creates, one wins', async () => {
    const env = await fresh();
    const backends = await Promise.all((is_durable ? [1, 2, 3, 4] : [1]).map(() => backendAt(env)));
    const creates = Array.from({ length: 20 }, (_, index) =>
      backends[index % backends.length].create('a/key', Buffer.of(index)),
    );
    const winners = (await Promise.all(creates)).flatMap((won, index) => (won ? [index] : []));
    expect(winners).toEqual([...(await backends[0].get('a/key'))]);
  });

  test("a box's first ending stays, until it is pruned", async () => {
    const store = await Store.open(await backendAt(), KEY);
    const [early, late] = [
      { why: 'idle', at_ms: 100 },
      { why: 'removed', at_ms: 200 },
    ];
    for (const each of [
      known('aa'),
      known('ab'),
      known('ab', early),
      known('ab', late),
      known('ab'),
      known('b', late),
    ])
      await store.putBox(each);
    expect([await store.livingBoxes(), await store.getBox(idOf('ab'))]).toEqual([
      [known('aa')],
      known('ab', early),
    ]);
    expect(await store.idsFrom('box_a')).toEqual({ living: [idOf('aa')], ended: [idOf('ab')] });
    expect(await store.prune(150)).toBe(1);
    expect(await store.idsFrom('box_')).toEqual({ living: [idOf('aa')], ended: [idOf('b')] });
  });

  test('states are sealed, and each name is its own', async () => {
    const backend = await backendAt();
    const { states } = await Store.open(backend, KEY);
    for (const name of ['work', 'Work', '..', 'work2']) await states.put(name, `marker of ${name}`);
    expect([await states.list(), await states.get('Work')]).toEqual([
      ['..', 'Work', 'work', 'work2'],
      'marker of Work',
    ]);
    const [first, second] = await backend.keys('states/');
    expect(Buffer.from(await backend.get(first)).toString()).not.toContain('marker');
    await backend.put(first, await backend.get(second));
    await refused(states.get('..'), 'failed', 'damaged');
    expect([await states.delete('work'), await states.delete('work')]).toEqual([true, false]);
  });

  test('format 1 opens whole, with its own key alone, and a later format does not', async () => {
    const backend = await backendAt();
    for (const [key, value] of Object.entries(FIXTURE.values))
      await backend.put(key, Buffer.from(value, 'base64'));
    const store = await Store.open(backend, KEY);
    expect([
      await store.livingBoxes(),
      await store.getBox(idOf('b')),
      await store.states.get('work'),
    ]).toEqual([
      [known('a')],
      known('b', { why: 'expired', at_ms: 2 }),
      '{"version":1,"origins":[],"cookies":[],"storage":{}}',
    ]);
    await refused(Store.open(backend, loadSigningKey(process.env)), 'bad_request', 'another secret key');
    await backend.put('meta/format', Buffer.from('{"version":2}'));
    await refused(Store.open(backend, KEY), 'bad_request', 'Upgrade holm');
  });

  if (!is_durable) return;

  test('what holmd has acknowledged outlives its SIGKILL, and an outage passes', async () => {
    const env = await fresh();
    await (await open('')).evaluate(`document.cookie = 'who=marker'`);
    const killed = await startHolmd(env);
    await using before = await Computer.attach(box().id, { server: killed.url });
    await before.browser.saveState('work', { origins: [ORIGINS.main] });
    await killed.stop('SIGKILL');

    await using holmd = await startHolmd(env);
    await using after = await Computer.attach(box().id, { server: holmd.url });
    expect(await after.browser.loadState('work')).toMatchObject({ cookies: 1 });
    if (!server.down) return;
    await server.down();
    const outage = await refused(after.browser.loadState('work'), 'unavailable', 'cannot be used just now');
    await server.up();
    await expect.poll(() => after.browser.loadState('work')).toMatchObject({ cookies: 1 });
    expect(outage.message + holmd.log()).not.toContain('marker');
  });
});

test.each([
  [{ HOLM_STORAGE_BACKEND: 'sqlit' }, 'sqlite'],
  [{ HOLM_STORAGE_BACKEND: ' Local ' }, 'HOLM_STATE_DIR'],
  [{ HOLM_STORAGE_BACKEND: 'local', HOLM_STATE_DIR: '/dev/null/x' }, 'cannot be opened'],
  [{ HOLM_STORAGE_BACKEND: 'sqlite', HOLM_STATE_URL: 'postgres://127.0.0.1/x' }, 'HOLM_STATE_URL to a file'],
  [{ HOLM_STORAGE_BACKEND: 'postgres', HOLM_STATE_URL: 'holm.db' }, 'HOLM_STATE_URL to an address'],
  [{ HOLM_STORAGE_BACKEND: 's3', HOLM_S3_ENDPOINT: 'http://127.0.0.1' }, 'HOLM_S3_BUCKET'],
])('%j is refused', (env, words) => expect(openBackend(env)).rejects.toThrow(words));
