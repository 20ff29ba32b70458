import { vi } from 'vitest';
import { ON_WAYLAND } from './server.ts';

const PORT = 8123;
const FOLDER = '/tmp/test-pages';

// Runs in the box. It serves the folder, and appends what a page reports to a file of that page's name.
const SERVER = `
const fs = require('fs');
require('http').createServer((request, response) => {
  const path = '${FOLDER}' + request.url.split('?')[0];
  if (request.method === 'POST') {
    const pieces = [];
    request.on('data', (piece) => pieces.push(piece)).on('end', () => {
      fs.appendFileSync(path + '.reports', Buffer.concat([...pieces, Buffer.from('\\n')]));
      response.end();
    });
  } else if (fs.existsSync(path) && fs.statSync(path).isFile()) {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(fs.readFileSync(path));
  } else response.writeHead(404).end();
}).on('error', () => process.exit()).listen(${PORT}, () => console.log('up'));
`;

// Runs in the page. Reports go out one at a time, so that they arrive in order. The page watches for
// the focus, because a `focus` event does not always mark the moment when it has it.
const PRELUDE = `<!doctype html><body style="margin:0"><script>
let sending = Promise.resolve();
function report(value) {
  const body = JSON.stringify(value);
  sending = sending.then(() => fetch(location.pathname, { method: 'POST', body }));
}
addEventListener('load', function announce() {
  if (!document.hasFocus()) return requestAnimationFrame(announce);
  requestAnimationFrame(() => requestAnimationFrame(() =>
    report({ origin: { x: screenX + (outerWidth - innerWidth) / 2, y: screenY + outerHeight - innerHeight }, innerHeight })));
});
</script>`;

let count = 0;

/**
 * Shows `html` in the browser of a Computer's `screen`, served from inside its box. The page can call `report(value)`.
 * Returns `reports()`, all values so far, and `at(x, y)`, a point of the page as a point of the screen.
 */
export async function showPage(computer, html, screen = computer) {
  const name = `page-${Date.now()}-${count++}`;
  await computer.files.write(`${FOLDER}/${name}`, PRELUDE + html);
  await computer.files.write(`${FOLDER}/${name}.reports`, '');
  await computer.exec(['sh', '-c', '(setsid node -e "$0" 2>/dev/null &) | head -n 1', SERVER]);

  const url = `http://localhost:${PORT}/${name}`;
  await screen.press('ctrl+l');
  await screen.type(`${url}\n`);
  const all = async () => {
    const lines = (await computer.files.readText(`${FOLDER}/${name}.reports`)).split('\n');
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  };
  // expect.poll works only inside a test, and a hook may show a page too.
  const seen = await vi.waitUntil(async () => (await all()).find((value) => value?.origin), 30_000);
  const origin = ON_WAYLAND ? await originInWindow(screen, seen.innerHeight) : seen.origin;
  return {
    url,
    at: (x, y) => ({ x: origin.x + x, y: origin.y + y }),
    reports: async () => (await all()).filter((value) => !value?.origin),
  };
}

/** Wayland tells no program where it is. */
async function originInWindow(screen, page_height) {
  const { at, height } = await screen.windows.active();
  return { x: at.x, y: at.y + height - page_height };
}
