import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '../cli/holm.ts';
import { startHolmd } from '../support/holmd.ts';
import { hostProgram } from '../support/host-program.ts';

const UNIT = 'deploy/holmd.service';
const ANALYZE = hostProgram('systemd-analyze');
const folder = scratchFolder();

test.runIf(ANALYZE)('systemd finds nothing wrong with the unit', () => {
  const { status, stderr } = spawnSync(ANALYZE, ['verify', UNIT], { encoding: 'utf8' });
  expect([status, stderr.split('\n').filter((line) => line.includes('holmd'))]).toEqual([0, []]);
});

test("holmd starts with the unit's settings, and keeps its state in the unit's folder", async () => {
  const unit = readFileSync(UNIT, 'utf8').replaceAll('/var/lib/holm', folder);
  const settings = [...unit.matchAll(/^Environment=(\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]);
  const holmd = await startHolmd({ ...Object.fromEntries(settings), HOLM_SERVER_SECRET_KEY: '' });
  expect(await holmd.stop()).toBe(0);
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(['holm.db', 'key']));
});

test.each([
  ['HOLM_MAX_BOXES', '0', 'whole number from 1'],
  ['HOLM_MAX_BOXES_PER_WORKSPACE', 'many', 'whole number from 1'],
  ['HOLM_SERVER_JOBS', 'queued', 'inline or queue'],
  ['HOLM_SERVER_SCHEDULE', 'cron', 'internal or external'],
  ['HOLM_LOG_FORMAT', 'xml', 'json or text'],
  ['HOLM_KEEP_FRAMES_SECS', '-1', 'from 1 to'],
])('%s=%s is refused at the start', (name, value, repair) =>
  expect(startHolmd({ [name]: value })).rejects.toThrow(new RegExp(`${name} must be.*${repair}`)),
);
