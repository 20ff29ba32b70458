import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { agentBrowser } from '../../../scripts/bench/agent-browser.ts';
import { runHolm, succeed } from '../../cli/holm.ts';
import { startHolmd } from '../../support/holmd.ts';
import { ORIGINS, sharedSite } from '../../support/site.ts';
import { startTlsProxy } from '../../support/tls-proxy.ts';

const TOKEN = 'marker-token-0123456789';
const FORM = `<input aria-label="Name"><button onclick="document.title = 'Hello ' + document.querySelector('input').value">Greet</button>`;

// In a process of its own, because Node reads the authorities that it trusts at start.
const PLAYWRIGHT = `
const [address, url] = process.argv.slice(1);
const browser = await (await import('playwright-core')).chromium.connectOverCDP(address);
const page = await browser.contexts()[0].newPage();
await page.goto(url);
await page.getByLabel('Name').fill('Grüße');
await page.getByRole('button').click();
await browser.close();`;

const CLIENTS = {
  async Playwright(address, url, ca_path) {
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: ca_path };
    await promisify(execFile)(process.execPath, ['--input-type=module', '-e', PLAYWRIGHT, address, url], {
      env,
    });
  },
  async 'agent-browser'(address, url) {
    await using client = agentBrowser(address);
    await client.run('open', url);
    const snapshot = await client.run('snapshot', '-i');
    const ref = (name) => `@${new RegExp(`"${name}".*ref=(e\\d+)`).exec(snapshot)[1]}`;
    await client.run('fill', ref('Name'), 'Grüße');
    await client.run('click', ref('Greet'));
  },
};

const site = sharedSite();
const servers = {};
beforeAll(async () => {
  const [open, hiding] = await Promise.all([startTlsProxy(), startTlsProxy()]);
  const [holmd, hidden] = await Promise.all([
    startHolmd({ HOLM_SERVER_TOKEN: TOKEN }),
    startHolmd({ HOLM_SERVER_TOKEN: TOKEN, HOLM_PUBLIC_URL: hiding.url }),
  ]);
  Object.assign(open, { upstream: holmd.url, headers: { 'x-forwarded-proto': 'https' } });
  Object.assign(hiding, { upstream: hidden.url, headers: { host: new URL(hidden.url).host } });
  Object.assign(servers, { open, hiding, holmd, hidden });
});
afterAll(async () => {
  for (const server of Object.values(servers)) await (server.stop ?? server[Symbol.dispose])();
});

async function cdp(flags, ca_path) {
  const env = { HOLM_SERVER_TOKEN: TOKEN, NODE_EXTRA_CA_CERTS: ca_path };
  return (await succeed(runHolm(['cdp', site.box().id, ...flags], { env }))).trim();
}

const WAYS = {
  'through holmd': () => ({ flags: ['--server', servers.holmd.url], begins: `${servers.holmd.url}/v1/cdp/` }),
  'under a host name': () => {
    const named = servers.holmd.url.replace('127.0.0.1', 'localhost');
    return { flags: ['--server', named], begins: `${named}/v1/cdp/` };
  },
  'with no server': () => ({ flags: ['--local'], begins: 'http://127.0.0.1:' }),
  directly: () => ({ flags: ['--local', '--direct'], begins: 'http://127.0.0.1:' }),
};

const TLS_WAYS = {
  'through a TLS proxy that names itself': ({ url, ca_path } = servers.open) => ({
    flags: ['--server', url],
    begins: `${url}/v1/cdp/`,
    ca_path,
  }),
  'through a TLS proxy at HOLM_PUBLIC_URL': ({ url, ca_path } = servers.hiding) => ({
    flags: ['--server', servers.hidden.url],
    begins: `${url}/v1/cdp/`,
    ca_path,
  }),
};

async function expectToDrive(drive, address, ca_path) {
  const url = ORIGINS.main + (await site.put(FORM));
  await drive(address, url, ca_path);
  await expect
    .poll(() => site.box().browser.tabs())
    .toContainEqual(expect.objectContaining({ url, title: 'Hello Grüße' }));
}

describe('Playwright', () => {
  test.each(Object.entries({ ...WAYS, ...TLS_WAYS }))('drives a box %s', async (_way, way) => {
    const { flags, begins, ca_path } = way();
    const address = await cdp(flags, ca_path);
    expect(address.slice(0, begins.length)).toBe(begins);
    await expectToDrive(CLIENTS.Playwright, address, ca_path);
  });

  test.each([[[]], [['--ws']]])('takes the address of %j with a trailing slash', async (more) => {
    const { flags, ca_path } = TLS_WAYS['through a TLS proxy at HOLM_PUBLIC_URL']();
    await expectToDrive(CLIENTS.Playwright, `${await cdp([...flags, ...more], ca_path)}/`, ca_path);
  });
});

describe('agent-browser', () => {
  test.each(Object.entries(WAYS))('drives a box %s', async (_way, way) => {
    await expectToDrive(CLIENTS['agent-browser'], await cdp([...way().flags, '--ws']));
  });

  // It keeps only the host and port of an HTTP address, and so would lose a token.
  test('takes a direct address without --ws', async () => {
    await expectToDrive(CLIENTS['agent-browser'], await cdp(WAYS.directly().flags));
  });

  // Its WebSockets trust only the public authorities that are built into it, so no local proxy will do.
  test("follows an address to a TLS proxy, as far as the proxy's certificate", async () => {
    const { flags } = TLS_WAYS['through a TLS proxy at HOLM_PUBLIC_URL']();
    await using client = agentBrowser(await cdp([...flags, '--ws']));
    await expect(client.run('snapshot')).rejects.toThrow('UnknownIssuer');
  });
});

test("holm's own page calls work beside Playwright, and its downloads after it", async () => {
  const { browser } = site.box();
  const page = await site.open(`${FORM}<a download="notes.txt" href="data:text/plain,kept">Save</a>`);
  for (const leave of ['close', 'expiry']) {
    const { url } = await site.box().cdpAddress({ ttl_secs: leave === 'expiry' ? 10 : undefined });
    const guest = await chromium.connectOverCDP(url);
    await page.fill('Name', leave);
    const same = guest
      .contexts()[0]
      .pages()
      .find((each) => each.url() === page.opened.tab.url);
    expect(await same.getByLabel('Name').inputValue()).toBe(leave);
    await (leave === 'close' ? guest.close() : new Promise((resolve) => guest.once('disconnected', resolve)));

    await page.click('Save');
    const { path } = await browser.waitForDownload();
    expect(path).toMatch(/\/Downloads\/notes.*\.txt$/);
    expect(await site.box().files.readText(path)).toBe('kept');
  }
});

test('no token reaches a log', () => {
  expect(servers.holmd.log() + servers.hidden.log()).not.toMatch(/eyJ|marker-token/);
});
