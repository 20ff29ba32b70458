import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Lifetime, TICK_MS } from '../../agent/lifetime.ts';

let root = '';
let now_ms = 0;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'holm-lifetime-'));
  now_ms = 0;
});
afterEach(() => rmSync(root, { recursive: true }));

function startAgent(boot = {}) {
  const folders = { state: join(root, 'state'), run: join(root, 'run') };
  return new Lifetime({ id: 'box_1', expires_at_ms: 600_000, ...boot }, folders, () => now_ms);
}
const stopBox = () => rmSync(join(root, 'run'), { recursive: true, force: true });
const IDLE = { idle_timeout_secs: 60 };

/** Runs the box for up to `secs`. Returns why and when it ended, if it did. */
function run(lifetime, secs) {
  for (const end_ms = now_ms + secs * 1000; now_ms < end_ms; ) {
    now_ms += TICK_MS;
    const why = lifetime.tick();
    if (why) return [why, now_ms / 1000];
  }
  return undefined;
}

test('a box ends at its deadline, even while in use', () => {
  const lifetime = startAgent();
  lifetime.use();
  expect(run(lifetime, 1000)).toEqual(['expired', 600]);
});

test('a later deadline outlives a stop, and does not pass to a copy of the box', () => {
  startAgent().setDeadline(900_000);
  stopBox();
  expect(run(startAgent({ id: 'box_2' }), 1000)).toEqual(['expired', 600]);
  expect(run(startAgent(), 1000)).toEqual(['expired', 900]);
});

test('a damaged state file leaves the first deadline', () => {
  startAgent().setDeadline(900_000);
  writeFileSync(join(root, 'state/deadline.json'), '{"version":');
  expect(run(startAgent(), 1000)).toEqual(['expired', 600]);
});

test('the idle clock starts when the last call ends', () => {
  const lifetime = startAgent(IDLE);
  const [long, short] = [lifetime.use(), lifetime.use()];
  short[Symbol.dispose]();
  expect(run(lifetime, 100)).toBeUndefined();
  long[Symbol.dispose]();
  expect(run(lifetime, 100)).toEqual(['idle', 160]);
});

test('a pause stops the idle clock', () => {
  const lifetime = startAgent(IDLE);
  run(lifetime, 30);
  now_ms += 120_000;
  expect(lifetime.tick()).toBeUndefined();
  expect(run(lifetime, 100)).toEqual(['idle', 180]);
});

test('a pause does not stop the lifetime', () => {
  const lifetime = startAgent(IDLE);
  now_ms += 700_000;
  expect(lifetime.tick()).toBe('expired');
});

test('idle time outlives an agent, and so does its reset by a call', () => {
  run(startAgent(IDLE), 50);
  startAgent(IDLE).use();
  expect(run(startAgent(IDLE), 40)).toBeUndefined();
  expect(run(startAgent(IDLE), 100)).toEqual(['idle', 110]);
});

test('idle time does not outlive a stop', () => {
  run(startAgent(IDLE), 50);
  stopBox();
  expect(run(startAgent(IDLE), 100)).toEqual(['idle', 110]);
});
