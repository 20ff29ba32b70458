import { afterAll, beforeAll, expect, test } from 'vitest';
import { startHolmd } from '../../support/holmd.ts';
import { isJpeg, serveShop } from '../../support/shop.ts';
import { ORIGINS, sharedSite } from '../../support/site.ts';

const site = sharedSite();
const [SHOP, OTHER] = [`${ORIGINS.main}/shop`, `${ORIGINS.main}/other`];
let holmd;

async function rest(method, path, sent) {
  const headers = sent && { 'content-type': 'application/json' };
  const url = `${holmd.url}/v1/boxes/${site.box().id}${path}`;
  const response = await fetch(url, { method, headers, body: JSON.stringify(sent) });
  const text = await response.text();
  return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
}

async function ok(...request) {
  const { status, body } = await rest(...request);
  expect(status, body.message).toBeLessThan(300);
  return body;
}
const get = (path) => ok('GET', path);
const post = (path, sent = {}) => ok('POST', path, sent);

beforeAll(async () => {
  await serveShop(site);
  holmd = await startHolmd();
});
afterAll(() => holmd.stop());

test('tabs are opened, listed, raised and closed', async () => {
  const { tab } = await post('/pages', { url: SHOP, label: 'shop' });
  await post('/pages', { url: OTHER, label: 'other' });
  expect((await rest('POST', '/pages/shop/focus')).status).toBe(204);
  expect(await get('/pages')).toContainEqual({
    id: tab.id,
    title: 'Shop',
    url: SHOP,
    visible: true,
    label: 'shop',
  });
  await get('/screens/0/frame?tab=other');
  expect((await get('/page')).title).toBe('Other');
  expect((await rest('DELETE', `/pages/${tab.id}`)).status).toBe(204);
  expect((await rest('GET', '/page?tab=shop')).status).toBe(404);
});

test('a tab behind the front one is read and acted on', async () => {
  await post('/pages', { url: SHOP, label: 'shop' });
  await post('/pages', { url: OTHER });
  expect(await get('/page?tab=shop&format=text&limit=8&max_links=1')).toMatchObject({
    text: 'Checkout',
    truncated: true,
    links: [{ text: 'Read more', href: OTHER }],
  });
  const { elements } = await get('/page/snapshot?tab=shop&limit=1');
  const fill = { op: 'fill', query: `@${elements[0].ref}`, text: 'a@b.c' };
  expect((await post('/page/element?tab=shop&settle_ms=50', fill)).element.value).toBe('a@b.c');
  expect((await get('/page/snapshot?tab=shop&delta=true')).delta.changed).toMatchObject([{ label: 'Email' }]);
  const found = await rest('GET', '/page/find?tab=shop&role=link&limit=1');
  expect([found.body.length, found.headers.get('x-holm-total')]).toEqual([1, '2']);
  expect((await rest('GET', '/page/find?tab=shop')).status).toBe(400);
  expect((await post('/page/evaluate?tab=shop', { expression: 'document.title' })).json).toBe('"Shop"');
  const shot = await post('/page/screenshot', { tab: 'shop', full: true });
  expect(isJpeg(Buffer.from(shot.image_base64, 'base64'))).toBe(true);
  expect(atob((await post('/page/pdf', { tab: 'shop' })).pdf_base64)).toMatch(/^%PDF/);
});

test('dialogs, logs and downloads', async () => {
  await post('/pages', { url: SHOP });
  expect((await rest('POST', '/page/element', { op: 'click', query: 'Rename' })).status).toBe(409);
  await post('/page/dialog', { accept: true, text: 'Ada' });
  expect((await post('/page/element', { op: 'wait_for', query: 'Ada' })).matched).toBe('Ada');
  expect((await post('/page/console', { errors: true })).lines).toMatchObject([{ text: 'broken' }]);
  const { requests } = await post('/page/network', { type: 'document' });
  expect((await get(`/page/network/${requests[0].id}?limit=15`)).body).toBe('<!doctype html>');
  await post('/page/element', { op: 'click', query: 'Export' });
  const download = await post('/downloads/wait');
  expect((await get('/downloads')).downloads).toEqual([download]);
  expect(await get(`/files/raw?path=${download.path}`)).toEqual({ total: 42 });
});

test('each page step of a batch says what it read', async () => {
  const { results, tabs, stopped_at } = await post('/screens/0/actions', {
    keep_going: true,
    actions: [
      { type: 'open_url', url: SHOP, label: 'steps' },
      { type: 'on_page', what: { op: 'click', query: 'Delete' } },
      { type: 'dialog', accept: false },
      { type: 'evaluate', what: { expression: 'said.textContent' } },
      { type: 'look', what: { query: 'Export' } },
      { type: 'on_page', what: { op: 'click', query: 'Export' } },
      { type: 'wait_download' },
      ...['downloads', 'snapshot', 'read', 'page_shot', 'console', 'network', 'tabs'].map((type) => ({
        type,
      })),
      { type: 'on_tab', tab: 'steps', close: true },
    ],
  });
  expect(results.map(({ out, error }) => out?.is ?? error.code).join(' ')).toBe(
    'outcome denied outcome value elements outcome download downloads snapshot text picture console network tabs tabs',
  );
  expect(results[3].out.saw.json).toBe('"false"');
  expect({ tabs, stopped_at }).toMatchObject({ tabs: [{ label: 'steps' }], stopped_at: null });
});
