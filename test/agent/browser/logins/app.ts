import { ORIGINS } from '../../../support/site.ts';

export const SECRET = 'm4rker-s3cret';
export const APP = ORIGINS.main;
export const PROVIDER = ORIGINS.cross;

/**
 * An app with no session of its own: each visit to /app goes by way of a provider on another site, which answers
 * for whoever has its cookie. /login signs in there, and /cookies shows what a request carried.
 */
export async function serveApp(site) {
  const html = `response.setHeader('content-type', 'text/html'); response.setHeader('cache-control', 'no-store');`;
  const handle = (path, body) => site.handle(`(request, response, url) => { ${html} ${body} }`, path);
  await Promise.all([
    handle('/cookies', `response.end(request.headers.cookie ?? 'none')`),
    handle(
      '/set',
      `response.setHeader('set-cookie', url.searchParams.getAll('cookie')); response.end('set')`,
    ),
    handle('/login', `response.setHeader('set-cookie', 'sso=${SECRET}; HttpOnly'); response.end('welcome')`),
    handle(
      '/authorize',
      `const user = request.headers.cookie?.includes('sso=${SECRET}') ? 'ada' : 'nobody';
       response.writeHead(302, { location: '${APP}/app?user=' + user }).end()`,
    ),
    handle(
      '/app',
      `const user = url.searchParams.get('user');
       user ? response.end('signed in as ' + user) : response.writeHead(302, { location: '${PROVIDER}/authorize' }).end()`,
    ),
  ]);
}

/** The address at which the server sets these cookies. */
export const setting = (origin, ...cookies) =>
  `${origin}/set?${new URLSearchParams(cookies.map((cookie) => ['cookie', cookie]))}`;

/** The text of the first answer to an address, in a tab that is closed again. */
export async function textAt(browser, url) {
  const page = await browser.open(url);
  const text = await page.evaluate('document.body.innerText');
  await page.close();
  return text;
}
