import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Computer } from '../../../index.ts';
import { startHolmd } from '../../support/holmd.ts';
import { ask, metric, removeAllBoxes, SMALL } from '../../support/rest.ts';
import { SERVERS } from './servers.ts';

describe.runIf(SERVERS.postgres)('two replicas on one PostgreSQL', () => {
  const replicas = [];
  let postgres;
  let env;
  let id;
  beforeAll(async () => {
    postgres = await SERVERS.postgres();
    env = {
      ...(await postgres.fresh('replicas')),
      HOLM_STORAGE_BACKEND: 'postgres',
      HOLM_SERVER_SECRET_KEY: randomBytes(32).toString('hex'),
      HOLM_SERVER_REAP_SECS: '1',
      HOLM_MAX_BOXES: '2',
    };
    replicas.push(...(await Promise.all([startHolmd(env), startHolmd(env)])));
  });
  afterAll(async () => {
    await removeAllBoxes(replicas[1]);
    await Promise.all(replicas.map((replica) => replica.stop()));
    await postgres.end();
  });

  const either = (n) => replicas[n % 2];
  const times = (count, work) => Promise.all(Array.from({ length: count }, (_, n) => work(n)));
  const listed = async () => (await ask(replicas[1], 'GET', '/v1/boxes')).body.boxes.map((box) => box.id);
  const exec = (replica, script, key) =>
    ask(
      replica,
      'POST',
      `/v1/boxes/${id}/exec`,
      { argv: ['sh', '-c', script] },
      key && { 'idempotency-key': key },
    );

  test('one is killed during a create, and 20 racing retries make one box', async () => {
    const create = (replica) => ask(replica, 'POST', '/v1/boxes', SMALL, { 'idempotency-key': 'create' });
    const first = create(replicas[0]).catch(() => 'cut off');
    await expect.poll(listed, { interval: 10 }).toHaveLength(1);
    await replicas[0].stop('SIGKILL');
    expect(await first).toBe('cut off');
    replicas[0] = await startHolmd(env);

    const replies = await times(20, (n) => create(either(n)));
    [id] = await listed();
    expect(replies.map(({ status, body }) => [status, body.id])).toEqual(Array(20).fill([201, id]));
    expect(await listed()).toEqual([id]);
    const { events } = (await ask(replicas[0], 'GET', '/v1/events')).body;
    expect(events.map(({ kind }) => kind)).toEqual(['box.created', 'box.ready']);
  });

  test('a key holds on both', async () => {
    const replies = await times(10, (n) => exec(either(n), 'echo ran >> once; cat once', 'once'));
    expect(replies.map(({ body }) => body.stdout)).toEqual(Array(10).fill('ran\n'));
    expect(await exec(replicas[1], 'true', 'once')).toMatchObject({ status: 409, body: { code: 'denied' } });
  });

  test('the trace has one order, also when one is killed mid-run', async () => {
    const step = (replica, name) => exec(replica, `echo ${name} >> order`, name);
    const stream = async (lane) => {
      for (let n = 0; n < 20; n++) {
        const sent = step(either(lane + n), `${lane}-${n}`);
        if (lane === 0 && n === 10) void replicas[0].stop('SIGKILL');
        expect((await sent.catch(() => step(replicas[1], `${lane}-${n}`))).status).toBe(200);
      }
    };
    await times(2, stream);
    replicas[0] = await startHolmd(env);

    await using one = await Computer.attach(id, { server: replicas[0].url });
    await using other = await Computer.attach(id, { server: replicas[1].url });
    const done = (await one.exec(['cat', 'order'])).stdout.trim().split('\n');
    const entries = await one.trace();
    expect((await other.trace()).slice(0, entries.length)).toEqual(entries);
    const traced = entries.flatMap(({ event }) => /^echo (\d-\d+) /.exec(event.argv?.[2] ?? '')?.[1] ?? []);
    for (const lane of [0, 1]) {
      const own = (names) => names.filter((name) => name.startsWith(`${lane}-`));
      const wanted = Array.from({ length: 20 }, (_, n) => `${lane}-${n}`);
      expect([own(done), own(traced)]).toEqual([wanted, wanted]);
    }
  });

  test('periodic work runs once a period, and not once on each', async () => {
    const sweeps = async () =>
      (await times(2, (n) => metric(replicas[n], 'holm_calls_total{op="sweep",outcome="ok"}'))).reduce(
        (a, b) => a + b,
      );
    const began_ms = performance.now();
    const before = await sweeps();
    await expect.poll(sweeps, { interval: 300, timeout: 60_000 }).toBeGreaterThanOrEqual(before + 7);
    // The first of the seven may have begun earlier, and the other six are 0.9 s apart at least.
    expect(performance.now() - began_ms).toBeGreaterThan(5 * 900);
  });

  test('racing creates cannot pass the cap', async () => {
    const replies = await times(6, (n) => ask(either(n), 'POST', '/v1/boxes', SMALL));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409, 409, 409]);
    expect(replies.find(({ status }) => status === 409).body).toMatchObject({
      message: expect.stringMatching(/limit of 2 boxes.*HOLM_MAX_BOXES/),
      retryable: true,
    });
    expect(await listed()).toHaveLength(2);
  });
});
