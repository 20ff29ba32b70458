import { createHash, randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../../../control/rest/routes.ts';
import { Computer } from '../../../index.ts';
import { Action } from '../../../shared/ops/batch.ts';
import { ELEMENT_OPS } from '../../../shared/ops/page-actions.ts';
import { publicOps } from '../../../shared/ops/table.ts';
import { NODE_OPS } from '../../../shared/ops/widgets.ts';
import { startHolmd } from '../../support/holmd.ts';
import { showPage } from '../../support/page.ts';
import { RUNTIMES } from '../../support/runtimes.ts';

const LAUNCH = { spec: { desktop: { width: 1000, height: 700 }, policy: { network: false } } };
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
let holmd;
let launches;
let B;
let S;

async function rest(method, path, body, headers = {}) {
  const json = body === undefined ? {} : { 'content-type': 'application/json' };
  const sent = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(holmd.url + path, { method, body: sent, headers: { ...json, ...headers } });
  const text = await response.text();
  return { status: response.status, body: text ? JSON.parse(text) : undefined };
}

const failure = (status, code, words) => ({
  status,
  body: { code, message: expect.stringContaining(words), retryable: false },
});

beforeAll(async () => {
  holmd = await startHolmd();
  launches = await Promise.all(
    [1, 2, 3].map(() => rest('POST', '/v1/boxes', LAUNCH, { 'idempotency-key': 'launch' })),
  );
  B = `/v1/boxes/${launches[0].body.id}`;
  S = `${B}/screens/0`;
});
afterAll(() => holmd.stop());

test('racing launches under one key make one box, and the key fits no other request', async () => {
  expect(launches[0]).toMatchObject({
    status: 201,
    body: { state: 'ready', width: 1000, height: 700, ...LAUNCH },
  });
  expect(launches[0].body.id).toMatch(/^box_[0-9a-f]{32}$/);
  expect(launches[0].body.expires_at_ms - launches[0].body.created_at_ms).toBe(3_600_000);
  expect(launches).toEqual([launches[0], launches[0], launches[0]]);
  expect(await rest('POST', '/v1/boxes', {}, { 'idempotency-key': 'launch' })).toEqual(
    failure(409, 'denied', 'another request'),
  );
});

test('the box and its runtime are listed and described', async () => {
  const { id } = launches[0].body;
  expect((await rest('GET', '/v1/boxes')).body.boxes.map((box) => box.id)).toContain(id);
  expect((await rest('GET', B.slice(0, -20))).body).toMatchObject({ id, browser_sandbox: true });
  const runtime = (await rest('GET', `/v1/runtimes/${RUNTIMES[0]}`)).body;
  expect(runtime).toMatchObject({ state: 'ready', default: true, can: { pause: true } });
  expect(runtime.boxes).toBeGreaterThan(0);
  expect((await rest('GET', '/v1/runtimes')).body.runtimes.map(({ name }) => name)).toContain(RUNTIMES[0]);
});

test('a batch repeated under its key clicks once', async () => {
  const computer = await Computer.attach(launches[0].body.id, { server: holmd.url });
  const page = await showPage(computer, '<script>onclick = (e) => report([e.clientX, e.clientY])</script>');
  const click = (x) => ({ actions: [{ type: 'click', at: page.at(x, 40) }], want: ['frame', 'cursor'] });
  const first = await rest('POST', `${S}/actions`, click(30), { 'idempotency-key': 'click' });
  expect(first.body).toMatchObject({
    results: [{ index: 0, ok: true }],
    stopped_at: null,
    cursor: page.at(30, 40),
  });
  expect(sha256(Buffer.from(first.body.frame.png_base64, 'base64'))).toBe(first.body.frame.hash);
  expect(await rest('POST', `${S}/actions`, click(30), { 'idempotency-key': 'click' })).toEqual(first);
  await rest('POST', `${S}/actions`, click(300));
  await expect.poll(page.reports).toEqual([
    [30, 40],
    [300, 40],
  ]);
  expect((await rest('GET', `${S}/cursor`)).body).toEqual(page.at(300, 40));
  await computer.disconnect();
});

test('a frame states where it is from, and is not sent twice', async () => {
  const path = `${S}/frame?x=100&y=300&width=400&height=200&scale=50&pointer=false`;
  const { body } = await rest('GET', path);
  expect(body).toMatchObject({
    width: 200,
    height: 100,
    scale: 50,
    origin: { x: 100, y: 300 },
    screen: { width: 1000 },
  });
  expect(Buffer.from(body.png_base64, 'base64').readUInt32BE(16)).toBe(200);
  const again = (await rest('GET', `${path}&have=${body.hash}`)).body;
  expect([again.unchanged, again.png_base64]).toEqual([true, undefined]);
});

test('the clipboard is set and read', async () => {
  expect((await rest('PUT', `${S}/clipboard`, { text: '剪贴 ✂', selection: 'primary' })).status).toBe(204);
  expect((await rest('GET', `${S}/clipboard?selection=primary`)).body).toEqual({ text: '剪贴 ✂' });
  expect((await rest('GET', `${S}/clipboard`)).body).toEqual({ text: '' });
});

test('files are written, read, listed and searched', async () => {
  const file = { path: '/tmp/rest/a b.txt', contents_base64: Buffer.from('one\ntwo\n').toString('base64') };
  expect((await rest('PUT', `${B}/files`, file)).status).toBe(204);
  expect((await rest('GET', `${B}/files?path=${encodeURIComponent(file.path)}`)).body).toMatchObject(file);
  expect((await rest('GET', `${B}/files/list?path=/tmp/rest`)).body.entries).toEqual([
    { name: 'a b.txt', dir: false, bytes: 8 },
  ]);
  expect((await rest('POST', `${B}/files/grep`, { pattern: '^tw', path: '/tmp/rest' })).body).toEqual({
    matches: [{ path: file.path, line: 2, text: 'two' }],
    cut: false,
  });
  expect((await rest('GET', `${B}/files/glob?pattern=*.txt&path=/tmp/rest&limit=5`)).body.paths).toEqual([
    file.path,
  ]);
});

test('a file past the inline limit streams in and out', async () => {
  const url = `${holmd.url}${B}/files/raw?path=/tmp/big`;
  const bytes = Buffer.alloc(140_000_000, randomBytes(100_003));
  expect(await (await fetch(url, { method: 'PUT', body: bytes })).json()).toEqual({
    path: '/tmp/big',
    bytes: bytes.length,
  });
  expect(sha256(Buffer.from(await (await fetch(url)).arrayBuffer()))).toBe(sha256(bytes));
  expect((await rest('GET', `${B}/files?path=/tmp/big`)).body.message).toMatch(/stream/i);
  const refused = await fetch(url.replace('/tmp/big', '/etc/big'), {
    method: 'PUT',
    body: bytes.subarray(0, 5_000_000),
  });
  expect((await refused.json()).message).toContain('/etc/big');
});

test('a command runs, whole or streamed', async () => {
  const command = { argv: ['sh', '-c', 'cat; echo oops >&2; exit 3'], stdin: 'in' };
  expect(await rest('POST', `${B}/exec`, command)).toMatchObject({
    status: 200,
    body: { code: 3, stdout: 'in', stderr: 'oops\n', timed_out: false },
  });

  // The command cannot end before the test has seen its first line.
  const argv = ['sh', '-c', 'mkfifo /tmp/gate; echo first; cat /tmp/gate'];
  const headers = { 'content-type': 'application/json' };
  const { body } = await fetch(`${holmd.url}${B}/exec/stream`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ argv }),
  });
  let text = '';
  for await (const piece of body) {
    if (!text) await rest('POST', `${B}/exec`, { argv: ['sh', '-c', 'echo last > /tmp/gate'] });
    text += Buffer.from(piece);
  }
  expect(
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { stdout_base64: btoa('first\n') },
    { stdout_base64: btoa('last\n') },
    { result: { code: 0 } },
  ]);
});

test('every failure has the one shape', async () => {
  const cases = [
    [rest('GET', '/v1/nothing'), 404, 'not_found', 'no route'],
    [rest('GET', '/v1/boxes/%zz'), 400, 'bad_request', 'url'],
    [rest('GET', `/v1/boxes/box_${'0'.repeat(32)}`), 404, 'not_found', 'no box'],
    [rest('GET', '/v1/runtimes/moon'), 404, 'not_found', RUNTIMES[0]],
    [rest('POST', '/v1/boxes', '{"spec": '), 400, 'bad_request', 'not valid JSON'],
    [
      rest('POST', '/v1/boxes', '{}', { 'content-type': 'text/plain' }),
      400,
      'bad_request',
      'application/json',
    ],
    [
      rest('POST', '/v1/boxes', { spec: { desktop: { hieght: 1 } } }),
      400,
      'bad_request',
      'Did you mean "height"?',
    ],
    [rest('POST', '/v1/boxes', { placement: { runtime: 'moon' } }), 400, 'bad_request', RUNTIMES[0]],
    [rest('GET', `${S}/frame?x=1&y=1`), 400, 'bad_request', 'all of x, y, width and height'],
    [rest('GET', `${S}/frame?scale=big`), 400, 'bad_request', 'scale'],
    [rest('GET', `${B}/screens/first/cursor`), 400, 'bad_request', 'whole number'],
    [rest('GET', `${B}/files`), 400, 'bad_request', 'path: is missing'],
    [rest('GET', `${B}/files/raw?path=/tmp/absent`), 404, 'not_found', '/tmp/absent'],
    [
      rest('PUT', `${B}/files`, { path: '/tmp/x', contents_base64: '***' }),
      400,
      'bad_request',
      'contents_base64',
    ],
    [rest('DELETE', B), 400, 'bad_request', 'x-holm-confirm-delete'],
  ];
  for (const [reply, ...expected] of cases) expect(await reply).toEqual(failure(...expected));
});

test('the OpenAPI document has every route, as JSON carries it', async () => {
  const { paths } = (await rest('GET', '/v1/openapi.json')).body;
  for (const { method, url } of ROUTES) {
    expect(paths[url.replace(/:(\w+)/g, '{$1}')][method.toLowerCase()].summary).toBeTruthy();
  }
  const frame = paths['/v1/boxes/{id}/screens/{screen}/frame'].get;
  expect(frame.parameters.find(({ name }) => name === 'scale').schema.type).toBe('integer');
  expect(frame.responses[200].content['application/json'].schema.properties).toHaveProperty('png_base64');
});

test('every operation has a route, or is a step of a batch', () => {
  const steps = Action.options.map(({ shape }) => shape.type.value);
  // The routes for states call these when they are given no name.
  const unnamed = ['export_state', 'import_state'];
  const reachable = [
    ...unnamed,
    ...ROUTES.map(({ op }) => op),
    ...steps,
    ...Object.values(ELEMENT_OPS),
    ...Object.values(NODE_OPS),
  ];
  // Groups and raw DevTools commands are for programs. Over HTTP they have the DevTools address.
  // A terminal streams both ways, which only the link does.
  const library_only = ['create_group', 'close_group', 'cdp_call', 'shell'];
  expect(Object.keys(publicOps).filter((op) => !reachable.includes(op))).toEqual(library_only);
});

test('a box is extended, paused, stopped, resumed and removed', async () => {
  const { expires_at_ms } = launches[0].body;
  expect((await rest('POST', `${B}/extend`, { by_secs: 90 })).body.expires_at_ms).toBe(
    expires_at_ms + 90_000,
  );
  expect((await rest('POST', `${B}/pause`)).body.state).toBe('paused');
  expect(await rest('GET', `${S}/frame`)).toEqual(failure(409, 'denied', 'resume'));
  expect((await rest('POST', `${B}/stop`)).body.state).toBe('stopped');
  expect((await rest('POST', `${B}/resume`)).body).toMatchObject({ state: 'ready', desktop: 'new' });
  expect((await rest('POST', '/v1/jobs/reap')).body.boxes).not.toContain(launches[0].body.id);
  expect((await rest('DELETE', B, undefined, { 'x-holm-confirm-delete': 'yes' })).status).toBe(204);
  expect(await rest('GET', `${S}/frame`)).toEqual(failure(410, 'gone', 'was removed at'));
});
