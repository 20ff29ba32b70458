import { expect, test } from 'vitest';
import { examine } from '../../control/runtimes/doctor.ts';
import { RUNTIMES } from '../support/runtimes.ts';

test('finds the runtimes that answer', async () => {
  const findings = await examine(process.env);
  expect(findings.filter(({ runtime, ok }) => runtime && ok).map(({ name }) => name)).toEqual(RUNTIMES);
  expect(findings).toContainEqual(expect.objectContaining({ name: 'agent', ok: true }));
});

test('reports a runtimes file that cannot be read, and goes on', async () => {
  const findings = await examine({ HOLM_SERVER_CONFIG: '/no/such/runtimes.toml' });
  expect(findings.map(({ name, ok }) => [name, ok])).toEqual([
    ['node', true],
    ['agent', true],
    ['runtimes', false],
  ]);
  expect(findings.at(-1).detail).toContain('/no/such/runtimes.toml');
});
