import { afterEach, beforeAll } from 'vitest';
import { sharedBox } from './box.ts';

const FOLDER = '/tmp/test-site';

/** One server under three origins. The second is the first's site on another port; the third is another site. */
export const ORIGINS = {
  main: 'http://localhost:8200',
  port: 'http://localhost:8201',
  cross: 'http://127.0.0.1:8200',
};

// Runs in the box. A path is a file of the folder, or a handler there whose name ends in .cjs.
const SERVER = `
const fs = require('fs');
const TYPES = { js: 'text/javascript', json: 'application/json', css: 'text/css' };
function answer(request, response) {
  const url = new URL(request.url, 'http://' + request.headers.host);
  const path = '${FOLDER}' + url.pathname;
  setTimeout(() => {
    if (fs.existsSync(path + '.cjs')) return require(path + '.cjs')(request, response, url);
    const found = fs.statSync(path, { throwIfNoEntry: false })?.isFile();
    response.writeHead(Number(url.searchParams.get('status') ?? (found ? 200 : 404)), {
      'content-type': (TYPES[path.split('.').pop()] ?? 'text/html') + '; charset=utf-8',
      'cache-control': 'no-store',
    });
    response.end(found ? fs.readFileSync(path) : 'Nothing here');
  }, Number(url.searchParams.get('delay')));
}
const listen = (port, then) => require('http').createServer(answer).on('error', () => process.exit()).listen(port, then);
listen(8200, () => listen(8201, () => console.log('up')));
`;

let count = 0;

/** A web server inside a box. Any address takes `?delay=MS` and `?status=N`. */
export async function startSite(computer) {
  await computer.exec(['sh', '-c', '(setsid node -e "$0" 2>/dev/null &) | head -n 1', SERVER]);
  return {
    /** Serves `contents` and returns its path. */
    async put(contents, path = `/page-${count++}`) {
      await computer.files.write(FOLDER + path, contents);
      return path;
    },
    /** Answers a new path with `(request, response, url) => {}`, which runs in the box and sees nothing around it. */
    async handle(handler, path = `/handler-${count++}`) {
      await computer.files.write(`${FOLDER}${path}.cjs`, `module.exports = ${handler}`);
      return path;
    },
  };
}

/** A box and a site for all the tests of a file. The tabs that a test opens are closed after it. */
export function sharedSite(options = {}) {
  const box = sharedBox(options);
  let site;
  let first_tab;
  beforeAll(async () => {
    site = await startSite(box());
    first_tab = (await box().browser.frontPage()).id;
  });
  afterEach(async () => {
    const { browser } = box();
    const tabs = await browser.tabs();
    if (!tabs.some(({ id }) => id === first_tab)) first_tab = (await browser.open('about:blank')).id;
    for (const { id } of tabs)
      if (id !== first_tab)
        await browser
          .page(id)
          .close()
          .catch(() => {});
  });
  const put = (html, path) => site.put(`<!doctype html>${html}`, path);
  return {
    box,
    /** Serves a page, and returns its path. */
    put,
    putFile: (contents, path) => site.put(contents, path),
    handle: (handler, path) => site.handle(handler, path),
    /** Opens a page in a new tab. */
    open: async (html, options) => box().browser.open(ORIGINS.main + (await put(html)), options),
  };
}
