import { beforeAll, describe, expect, test } from 'vitest';
import { runtimeNamed } from '../../conformance/bare-box.ts';
import { aptRepository } from '../../support/apt-repository.ts';
import { launchBox, sharedBox } from '../../support/box.ts';
import { start } from '../../support/native.ts';
import { RUNTIMES } from '../../support/runtimes.ts';
import { sharedSurfaces } from '../../support/surfaces.ts';

const SERVER = `require('http').createServer((request, response) =>
  fs.readFile('/tmp/apt/' + path.basename(request.url), (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes)),
).listen(8123, '127.0.0.1')`;

// They stand in for the catalog's packages, in a repository that stands in for Debian's.
const PACKAGES = {
  mousepad: {
    program: 'exec xterm -class Mousepad -T Installed',
    postinst: 'id -un > /etc/installed-by',
  },
  thunar: { program: 'true', postinst: 'rm /usr/bin/thunar' },
  'librsvg2-common': { program: 'true' },
};

describe.runIf(RUNTIMES.includes('docker'))('docker', () => {
  const box = sharedBox({ placement: { runtime: 'docker' }, spec: { policy: { network: true } } });
  const { holm, rest, tool } = sharedSurfaces(box);

  beforeAll(async () => {
    await box().exec(['mkdir', '/tmp/apt']);
    for (const [name, contents] of Object.entries(aptRepository(PACKAGES)))
      await box().files.write(`/tmp/apt/${name}`, contents);
    await start(box(), ['node', '-e', SERVER]);
    const point = `rm -f /etc/apt/sources.list.d/*
      echo 'deb [trusted=yes] http://127.0.0.1:8123 ./' > /etc/apt/sources.list
      until node -e "fetch('http://127.0.0.1:8123')" 2>/dev/null; do :; done`;
    const signal = AbortSignal.timeout(60_000);
    expect(await runtimeNamed('docker').runAsRoot(box().id, ['sh', '-c', point], () => {}, signal)).toBe(0);
  });

  test('an installed app opens, from the dock too, and after the agent has restarted', async () => {
    await expect(box().apps.open('text-editor')).rejects.toMatchObject({ code: 'unsupported' });
    const dock = { x: 52, y: box().height - 18 };
    await box().click(dock);
    const terminal = await box().windows.waitFor('xterm');

    let said = '';
    const progress = (text) => {
      said += text;
    };
    await Promise.all([1, 2].map(() => box().apps.install(['text-editor'], { progress })));
    expect(said).toContain('Setting up mousepad');
    expect((await box().exec(['cat', '/etc/installed-by'])).stdout).toBe('root\n');
    await box().windows.close(terminal);
    await expect
      .poll(async () => {
        await box().click({ ...dock, x: 84 });
        return box().windows.waitFor({ class: 'Mousepad', within_ms: 3000 });
      })
      .toBeDefined();

    await box()
      .exec(['pkill', '-KILL', '-f', 'agent.cjs'])
      .catch(() => {});
    await expect.poll(() => box().apps.list()).toContain('text-editor');
    expect(await box().apps.open('text-editor')).toMatchObject({ title: 'Installed', active: true });
  });

  test('a snapshot has the app that was installed', async () => {
    await using copy = await box().fork({ mode: 'snapshot' });
    expect(await copy.apps.open('text-editor')).toMatchObject({ title: 'Installed' });
  });

  test('every surface installs, and an app that is there already is no error', async () => {
    expect(await holm('app', 'install', 'xterm,text-editor', '--json')).toBe(
      '{"installed":["xterm","text-editor"]}\n',
    );
    expect((await rest('POST', '/apps', { apps: ['xterm'] })).body).toEqual({ installed: ['xterm'] });
    expect((await tool('install_app', { apps: ['xterm'] })).text).toBe('Installed: xterm.');
  });

  test('an install that leaves no app to open is a failure', async () => {
    await expect(box().apps.install(['gimp'])).rejects.toThrow(
      /gimp could not be installed: apt knows no package "gimp"/,
    );
    await expect(box().apps.install(['files'])).rejects.toThrow('the box cannot open it');
  });
});

test.runIf(RUNTIMES.includes('bubblewrap'))(
  'bubblewrap refuses an install, and opens what its image has',
  async () => {
    await using box = await launchBox({
      placement: { runtime: 'bubblewrap' },
      spec: { apps: { xterm: {} } },
    });
    await expect(box.apps.install(['gimp'])).rejects.toThrow(
      /bubblewrap cannot install.*holm new --app gimp/,
    );
    expect(await box.apps.open('xterm')).toMatchObject({ class: 'XTerm', active: true });
  },
);
