import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import Docker from 'dockerode';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bubblewrapRuntime } from '../../../control/runtimes/bubblewrap/bubblewrap.ts';
import { contentTag, describeSystem } from '../../../images/image.ts';
import { mmdebstrapArguments } from '../../../images/mmdebstrap.ts';
import { Computer } from '../../../index.ts';
import { defaultFeatures } from '../../../shared/features.ts';
import { runHolm, scratchFolder, succeed } from '../../cli/holm.ts';
import { imageOn } from '../../conformance/bare-box.ts';
import { aptRepository } from '../../support/apt-repository.ts';
import { launchBox } from '../../support/box.ts';
import { startHolmd } from '../../support/holmd.ts';
import { RUNTIMES } from '../../support/runtimes.ts';

const folder = scratchFolder();
let holmd;
beforeAll(async () => {
  // The repository below is on the host's loopback.
  writeFileSync(join(folder, 'runtimes.toml'), '[runtimes.docker]\nbuild_network = "host"\n');
  holmd = await startHolmd({ HOLM_SERVER_CONFIG: join(folder, 'runtimes.toml') });
});
afterAll(() => holmd?.stop());
const holm = (args, input) => runHolm(['--server', holmd.url, ...args], { input: JSON.stringify(input) });
async function rest(method, path, body) {
  const json = body && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  const response = await fetch(`${holmd.url}/v1${path}`, { method, ...json });
  return { status: response.status, body: await response.json().catch(() => undefined) };
}

test('the catalog is the same on every surface', async () => {
  const catalog = await Computer.catalog({ server: null });
  expect(Object.keys(catalog)).toEqual(['calc', 'files', 'gimp', 'text-editor', 'vscode', 'writer', 'xterm']);
  expect((await rest('GET', '/catalog')).body).toEqual(catalog);
  expect(await succeed(holm(['apps']))).toBe(`${Object.keys(catalog).join('\n')}\n`);
});

test.each([
  [['new', '--app', 'gmip'], 'Did you mean "gimp"'],
  [['new', '--app', 'constructor'], 'Use one of: calc'],
  [['image', 'build', '--app', 'a;b'], 'must be the name of an app'],
  [['image', 'build', 'moon'], 'no runtime "moon"'],
  [['image', 'rm', RUNTIMES[0], 'debian:trixie-slim'], 'has no image "debian:trixie-slim"'],
])('holm %j is refused', async (args, message) => {
  expect((await holm(args)).stderr).toContain(message);
});

test.each(RUNTIMES)('an image is built on %s, and found by the digest of its spec', async (runtime) => {
  const built = await Computer.buildImage({ server: null, runtime, progress() {} });
  // A screen's size and an app that the image has anyway make no difference.
  const spec = { desktop: { width: 900 }, apps: { xterm: {}, mine: { command: ['true'] } } };
  expect((await rest('POST', `/runtimes/${runtime}/image`, { spec })).body).toEqual(built);
  expect(await succeed(holm(['image', 'build', runtime]))).toBe(`${built.image}\n`);
  expect(await succeed(holm(['image', 'ls', runtime]))).toMatch(new RegExp(`${built.image} .* base`));
  expect((await rest('GET', `/runtimes/${runtime}/images/${built.spec_digest}`)).body.runtime).toBe(runtime);
  const listed = expect.objectContaining({ runtime, reference: built.image, spec_digest: built.spec_digest });
  expect((await rest('GET', '/images')).body.images).toContainEqual(listed);
});

describe.runIf(RUNTIMES.includes('docker'))('an extra source', () => {
  let files;
  let fetches = 0;
  const server = createServer(({ url }, response) => {
    if (url.endsWith('.deb')) fetches++;
    const contents = files[basename(url)];
    response.writeHead(contents ? 200 : 404).end(contents);
  });
  beforeAll(async () => {
    const packages = { greeter: { program: 'exec xterm -class Greeter -T Hello' } };
    files = { ...aptRepository(packages), 'other.gpg': aptRepository(packages)['key.gpg'] };
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => server.close());

  function specWith(key, policy = { custom_sources: true }) {
    const url = `http://127.0.0.1:${server.address().port}`;
    const source = { key_url: `${url}/${key}`, list: `${url} ./` };
    return { apps: { greeter: { packages: ['greeter'], source, window: { class: 'greeter' } } }, policy };
  }
  const build = (spec) => holm(['image', 'build', 'docker', '--spec', '-'], { spec });

  test('needs the policy', async () => {
    expect((await build(specWith('key.asc', {}))).stderr).toContain('set policy.custom_sources');
  });

  test('must be signed by its key, and the failure shows the line', async () => {
    const { code, stderr } = await build(specWith('other.gpg'));
    expect(code).toBe(1);
    expect(stderr).toMatch(/holm: The image could not be built: E: .*127\.0\.0\.1.* is not signed/);
  });

  test('goes into one image for two launches, which can be removed once they are', async () => {
    const systems = async () =>
      (await new Docker().listImages({ filters: { reference: ['holm-system'] } })).flatMap(
        ({ RepoTags }) => RepoTags,
      );
    const spec = specWith('key.asc');
    const launch = () =>
      launchBox({ server: holmd.url, placement: { runtime: 'docker' }, spec, progress() {} });
    const [first, second] = await Promise.all([launch(), launch()]);
    const images = () => Computer.images({ server: holmd.url, runtime: 'docker' });
    const { reference, spec_digest } = (await images()).find(
      (image) => image.spec.apps.greeter?.source.list === spec.apps.greeter.source.list,
    );
    const system = (await new Docker().getImage(reference).inspect()).Config.Labels['holm.system'];
    expect(fetches).toBe(1);
    expect(await first.apps.open('greeter')).toMatchObject({ title: 'Hello' });
    expect((await first.exec(['find', '/etc/apt', '-name', 'holm*'])).stdout).toBe('');

    await first[Symbol.asyncDispose]();
    await second.stop();
    expect(await rest('DELETE', `/runtimes/docker/images/${spec_digest}`)).toMatchObject({
      status: 409,
      body: { message: expect.stringContaining(second.id) },
    });
    await second[Symbol.asyncDispose]();
    expect(await systems()).toContain(system);
    await succeed(holm(['image', 'rm', 'docker', reference]));
    expect((await images()).map((image) => image.reference)).not.toContain(reference);
    expect(await systems()).not.toContain(system);
  }, 600_000);
});

test.runIf(RUNTIMES.includes('bubblewrap'))(
  "bubblewrap removes an image's folders once no other has them",
  async () => {
    const runtime = bubblewrapRuntime(folder);
    const shelf = (name) =>
      readdirSync(join(folder, 'bubblewrap', name)).filter((entry) => !entry.endsWith('.lock'));
    // A system that is there is not built, so empty ones do.
    const imageWith = (packages) => {
      const tag = contentTag(mmdebstrapArguments(describeSystem({ features: defaultFeatures(), packages })));
      mkdirSync(join(folder, 'bubblewrap', 'systems', tag), { recursive: true });
      return imageOn(runtime, packages);
    };
    const [plain, with_jq] = [await imageWith([]), await imageWith(['jq'])];

    await runtime.images.remove([plain]);
    expect(await runtime.images.list()).toMatchObject([{ reference: with_jq, choice: { packages: ['jq'] } }]);
    expect([...shelf('systems'), ...shelf('own')]).toEqual(with_jq.split('-'));
    await runtime.images.remove([with_jq]);
    expect(['systems', 'own', 'images'].flatMap(shelf)).toEqual([]);
  },
);
