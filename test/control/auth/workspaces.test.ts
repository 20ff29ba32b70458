import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { storedName } from '../../../control/logins/profile-name.ts';
import { startConsole } from './console.ts';
import { NO_NETWORK, OPERATOR, serve } from './support.ts';

const PROFILE = `test-${randomUUID()}`;
const LAUNCH = { ...NO_NETWORK, placement: { profile: PROFILE } };
const SITE = 'http://shop.test';

// Two workspaces open a box each, under one idempotency key and with one profile's name. A third has nothing.
// Their names are no other file's, since all the files of a run share one key and so see the same boxes.
let console, holmd, folder, ours, theirs, idle;

const launch = (bearer) => holmd.ask(bearer, 'POST /v1/boxes', LAUNCH, { 'idempotency-key': 'same' });
const read = async (bearer, path) => (await holmd.ask(bearer, `GET /v1/${path}`)).json;
const on = ({ bearer, id }, method, path, body) =>
  holmd.ask(bearer, `${method} /v1/boxes/${id}${path}`, body, { 'x-holm-confirm-delete': 'yes' });
const signIn = (box, value) => on(box, 'POST', '/cookies', { url: SITE, cookies: [{ name: 'who', value }] });
const signedIn = async (box) => (await on(box, 'GET', '/cookies')).json.map(({ value }) => value);

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'holm-workspaces-'));
  console = await startConsole();
  holmd = await serve(console, { HOLM_STORAGE_BACKEND: 'local', HOLM_STATE_DIR: folder });
  const open = async (ws) => {
    const bearer = await console.token({ ws });
    return { ...(await launch(bearer)).json, bearer };
  };
  [ours, theirs] = await Promise.all([open('shop'), open('../Shop é')]);
  idle = await console.token({ ws: 'idle', role: 'admin' });
});
afterAll(async () => {
  for (const box of [ours, theirs]) {
    await on(box, 'DELETE', '');
    await holmd.ask(box.bearer, `DELETE /v1/profiles/${PROFILE}`);
  }
  await holmd[Symbol.asyncDispose]();
  await console[Symbol.asyncDispose]();
  rmSync(folder, { recursive: true });
});

test('an idempotency key belongs to one workspace', async () => {
  expect([ours.owner, theirs.owner]).toEqual(['shop', '../Shop é']);
  for (const { bearer, id } of [ours, theirs]) expect((await launch(bearer)).json.id).toBe(id);
});

test("lists, events and an id's prefix show a workspace its own boxes, and the operator all", async () => {
  const seenBy = async (bearer) => ({
    listed: (await read(bearer, 'boxes')).boxes.map(({ id }) => id),
    announced: [...new Set((await read(bearer, 'events')).events.flatMap(({ box_id }) => box_id ?? []))],
    counted: (await read(bearer, `runtimes/${ours.runtime}`)).boxes,
    by_prefix: (await read(bearer, `boxes/${ours.id.slice(0, 14)}`)).id,
  });
  expect(await seenBy(ours.bearer)).toEqual({
    listed: [ours.id],
    announced: [ours.id],
    counted: 1,
    by_prefix: ours.id,
  });
  expect(await seenBy(theirs.bearer)).toEqual({ listed: [theirs.id], announced: [theirs.id], counted: 1 });
  expect(await seenBy(idle)).toEqual({ listed: [], announced: [], counted: 0 });
  const both = expect.arrayContaining([ours.id, theirs.id]);
  expect(await seenBy(OPERATOR)).toMatchObject({ listed: both, announced: both, by_prefix: ours.id });
});

test('a workspace sees an image only under a spec of its own', async () => {
  const { images } = await read(ours.bearer, 'images');
  expect(images.length).toBeGreaterThan(0);
  expect(await read(idle, 'images')).toEqual({ images: [] });

  // An app with no packages needs no other image.
  const spec = { apps: { 'private-tool': { command: ['true'] } } };
  const runtime = `runtimes/${ours.runtime}`;
  const built = (await holmd.ask(idle, `POST /v1/${runtime}/image`, { spec })).json;
  expect((await read(idle, 'images')).images).toMatchObject([{ reference: built.image, spec }]);
  expect(await read(idle, `${runtime}/images/${built.spec_digest}`)).toEqual(built);
  expect(await read(ours.bearer, 'images')).toEqual({ images });
  expect((await read(ours.bearer, `${runtime}/images/${built.spec_digest}`)).code).toBe('not_found');
});

test("a state is its workspace's alone, even under a name that another uses", async () => {
  const save = (box, name) => on(box, 'POST', '/state/save', { name, origins: [SITE] });
  const load = (box, name) => on(box, 'POST', '/state/load', { name });
  await signIn(ours, 'us');
  await save(ours, 'work');
  await save({ ...ours, bearer: OPERATOR }, 'operators');
  for (const name of ['work', 'operators']) {
    expect((await load(theirs, name)).json.message).toBe(
      `There is no state "${name}" in this workspace. Saved: none.`,
    );
    expect((await holmd.ask(theirs.bearer, `DELETE /v1/states/${name}`)).status).toBe(404);
  }
  await signIn(theirs, 'them');
  await save(theirs, 'work');
  const lists = await Promise.all(
    [ours.bearer, theirs.bearer, idle, OPERATOR].map((who) => read(who, 'states')),
  );
  expect(lists).toEqual([['work'], ['work'], [], ['operators']]);

  for (const box of [ours, theirs]) {
    await on(box, 'DELETE', '/cookies');
    await load(box, 'work');
  }
  expect([await signedIn(ours), await signedIn(theirs)]).toEqual([['us'], ['them']]);

  // A file that is copied into another workspace's folder does not open there.
  const [from, to] = readdirSync(folder).filter((name) => name.startsWith('states-'));
  const [file] = readdirSync(join(folder, from));
  copyFileSync(join(folder, from, file), join(folder, to, file));
  expect([(await load(ours, 'work')).status, (await load(theirs, 'work')).status].sort()).toEqual([200, 422]);
});

test('a fork and a resume need funds, and a pause does not', async () => {
  console.broke = { shop: 'No credit' };
  console.now_ms += 10_000;
  const statusOf = async (path) => (await on(ours, 'POST', path)).status;
  expect([await statusOf('/fork'), await statusOf('/pause'), await statusOf('/resume')]).toEqual([
    402, 200, 402,
  ]);
  console.broke = {};
  expect(await statusOf('/resume')).toBe(200);
});

test('a command that is running takes no more input once its key is revoked', async () => {
  const link = await holmd.link(await console.key('k', { ws: 'shop' }));
  const [body, echo] = [new PassThrough(), new PassThrough()];
  const input = { argv: ['tee', '/tmp/typed'] };
  const ran = link.call({
    op: 'exec',
    box: ours.id,
    input,
    body,
    output: (_, bytes) => void echo.write(bytes),
  });
  body.write('before');
  await expect.poll(() => echo.readableLength).toBe(6);
  await console.push(holmd.url, { keys: ['k'] });
  body.write('after');
  await expect(ran).rejects.toMatchObject({ status: 401 });
  expect((await on(ours, 'POST', '/exec', { argv: ['cat', '/tmp/typed'] })).json.stdout).toBe('before');
});

test("a profile is its workspace's alone, even under a name that another uses", async () => {
  const stored = storedName(PROFILE, 'shop');
  for (const { bearer, id, runtime } of [ours, theirs])
    expect(await read(bearer, 'profiles')).toEqual({ profiles: [{ name: PROFILE, runtime, holder: id }] });
  expect((await holmd.ask(ours.bearer, 'POST /v1/boxes', LAUNCH)).json.message).toContain(
    `held by box ${ours.id}`,
  );
  expect(JSON.stringify(await read(OPERATOR, 'profiles'))).not.toContain(PROFILE);

  await signIn(ours, 'us');
  await on(ours, 'DELETE', '');
  for (const bearer of [idle, OPERATOR]) {
    expect((await holmd.ask(bearer, `DELETE /v1/profiles/${PROFILE}`)).status).toBe(404);
    expect((await holmd.ask(bearer, 'POST /v1/boxes', { placement: { profile: stored } })).status).toBe(400);
  }
  await on(theirs, 'DELETE', '');
  expect((await holmd.ask(theirs.bearer, `DELETE /v1/profiles/${PROFILE}`)).status).toBe(204);
  for (const box of [theirs, ours]) box.id = (await holmd.ask(box.bearer, 'POST /v1/boxes', LAUNCH)).json.id;
  expect([await signedIn(ours), await signedIn(theirs)]).toEqual([['us'], []]);
});
