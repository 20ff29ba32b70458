import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { BuildLog, buildOnce } from '../../control/runtimes/build.ts';
import { Deadline } from '../../shared/deadline.ts';

const scratch = mkdtempSync(join(tmpdir(), 'holm-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function countedBuild(name, failures = 0) {
  const build = {
    lock: join(scratch, name),
    attempts: 0,
    exists: () => build.attempts > failures,
    async make() {
      await new Promise(setImmediate);
      if (++build.attempts <= failures) throw new Error('broke');
    },
  };
  return build;
}

test('callers at the same time share a build, and one takes over from a failure', async () => {
  using deadline = new Deadline(60_000, 'The build');
  const build = countedBuild('shared', 1);
  const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => buildOnce(build, () => {}, deadline)));
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled', 'fulfilled']);
  expect(build.attempts).toBe(2);
});

test.runIf(process.platform === 'linux')(
  'a build waits for another process, until that is killed',
  async () => {
    using deadline = new Deadline(60_000, 'The build');
    const build = countedBuild('held');
    const holder = spawn('sh', ['-c', 'exec 3>"$0"; flock 3; echo held; exec sleep 60', build.lock]);
    await once(holder.stdout, 'data');

    using brief = new Deadline(500, 'The launch');
    await expect(buildOnce(build, () => {}, brief)).rejects.toThrow('The launch did not finish');
    expect(build.attempts).toBe(0);

    await buildOnce(build, () => holder.kill('SIGKILL'), deadline);
    expect(build.attempts).toBe(1);
  },
);

test('a failure opens with the line that failed, however much followed it', () => {
  const log = new BuildLog(() => {});
  log.write(
    `dpkg: error processing package jq (--configure):\n${'more\n'.repeat(100)}E: Sub-process failed\n`,
  );
  expect(log.failure().message).toMatch(/^The image could not be built: dpkg: error processing package jq/);
});

test('progress comes in whole plain lines, and a failure quotes the last of them', () => {
  const lines = [];
  const log = new BuildLog((line) => lines.push(line));
  for (const piece of ['one\r\ntw', 'o\n\n\u001b[91mthree\n\u001b[0m']) log.write(piece);
  expect(lines).toEqual(['one', 'two', 'three']);
  log.write('more\n'.repeat(100));
  const { message } = log.failure('the cause');
  expect(message).toMatch(/more\nthe cause$/);
  expect(message).not.toContain('three');
});
