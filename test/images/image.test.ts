import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dockerfile, OWN_STEPS, systemSteps } from '../../images/dockerfile.ts';
import { contentTag, DEFAULT_BASE, describeSystem } from '../../images/image.ts';
import { mmdebstrapArguments } from '../../images/mmdebstrap.ts';
import { ownFiles, writeOwnFiles } from '../../images/own-files.ts';
import { Feature } from '../../shared/ops/spec.ts';

const tagOf = (features, packages = []) => contentTag(describeSystem({ features, packages }));

test('order, repeats and packages that are there anyway make no new image', () => {
  expect(tagOf(['video', 'dock', 'video'], ['zip', 'jq', 'jq', 'ffmpeg', 'chromium'])).toBe(
    tagOf(['dock', 'video'], ['jq', 'zip']),
  );
});

test('each feature and each package makes another image', () => {
  const tags = [tagOf([]), tagOf([], ['jq']), ...Feature.options.map((feature) => tagOf([feature]))];
  expect(new Set(tags).size).toBe(tags.length);
});

test('both renderings hold every package and every step of the set-up', () => {
  const system = describeSystem({ features: Feature.options, packages: ['g++'] });
  const text = dockerfile(DEFAULT_BASE, systemSteps(system));
  const args = mmdebstrapArguments(system);
  const included = args.find((arg) => arg.startsWith('--include=')).split(/[=,]/);
  for (const name of [...system.packages.flat(), 'g++']) {
    expect(text).toContain(` ${name} `);
    expect(included).toContain(name);
  }
  for (const command of system.setup) expect(text).toContain(command);
  // A shell reads each hook, with a chroot that prints the command it was given.
  const hooks = args.flatMap((arg) => /^--customize-hook=(.*)/.exec(arg)?.[1] ?? []);
  const run = (hook) =>
    execFileSync('sh', ['-c', `chroot() { printf %s "$4"; }; ${hook}`], { encoding: 'utf8' });
  expect(hooks.map(run)).toEqual(system.setup);
});

test('images share their first layers, and our files come last', () => {
  const minimal = systemSteps(describeSystem({ features: [], packages: [] }));
  const full = systemSteps(describeSystem({ features: Feature.options, packages: ['jq'] }));
  expect(full.slice(0, minimal.length - 1)).toEqual(minimal.slice(0, -1));
  expect(OWN_STEPS.at(-1)).toMatch(/^COPY /);
});

test.each([
  'jq; id',
  'jq\nRUN id',
  '$(id)',
  'jq,vim',
  '-oDebug=1',
  'chromium-',
  '?name(.)',
  './local.deb',
  '',
])('the package name %j is refused', (name) =>
  expect(() => describeSystem({ features: [], packages: [name] })).toThrow('Debian package name'),
);

test.each(['debian\nRUN id', 'debian AS stage', '--platform=x', '$BASE', ''])(
  'the base %j is refused',
  (base) => {
    expect(() => dockerfile(base, [])).toThrow("not an image's name");
  },
);

test("our files are open to the box's user under any umask", async () => {
  const root = mkdtempSync(join(tmpdir(), 'holm-test-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const umask = process.umask(0o077);
  await writeOwnFiles(root, await ownFiles()).finally(() => process.umask(umask));
  const modes = ['opt', 'opt/holm', 'opt/holm/init', 'opt/holm/agent.cjs'].map(
    (path) => statSync(join(root, path)).mode & 0o777,
  );
  expect(modes).toEqual([0o755, 0o755, 0o755, 0o644]);
});
