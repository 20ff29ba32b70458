import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { quote } from '../../../shared/cut.ts';
import { HolmError } from '../../../shared/errors.ts';
import type { Cookie, CookieSet } from '../../../shared/ops/login-shapes.ts';
import type { Parsed } from '../../../shared/ops/table.ts';
import { spellCount, spellList } from '../../../shared/spell-list.ts';
import { belongsTo, isSentTo, reaches } from './cookie-scope.ts';
import { readCurl } from './curl.ts';
import { hasExpired, type Jar } from './jar.ts';

const MAX_COOKIE_BYTES = 4096;

export async function listCookies(jar: Jar, url: string | undefined): Promise<Cookie[]> {
  const order = ({ domain, name }: Cookie): string => `${domain.replace(/^\./, '')} ${name}`;
  return (await jar.list())
    .filter((cookie) => url === undefined || isSentTo(cookie, new URL(url)))
    .sort((a, b) => order(a).localeCompare(order(b)));
}

export async function setCookies(jar: Jar, input: Parsed<'set_cookies'>): Promise<Cookie[]> {
  const copied = input.curl === undefined ? undefined : readCurl(input.curl);
  const url = input.url ?? copied?.url;
  const given = [...(copied?.cookies ?? []), ...input.cookies];
  if (given.length === 0)
    throw new HolmError('bad_request', 'There is no cookie to set. Give cookies, or a cURL command.');
  const { stored, refused } = await jar.put(given.map((cookie) => complete(cookie, url)));
  if (refused.length === 0) return stored;
  const others = stored.length > 0 ? ` It took the other ${spellCount(stored.length, 'cookie')}.` : '';
  throw new HolmError('failed', `Chromium refused ${spellRefused(refused)}.${others}`);
}

/** An address with no path stands for its whole site, so that no login stays behind under some path. */
export async function clearCookies(jar: Jar, url: string | undefined): Promise<number> {
  const address = url === undefined ? undefined : new URL(url);
  const doomed = (await jar.list()).filter((cookie) => {
    return (
      !address || (address.pathname === '/' ? belongsTo(cookie, address.origin) : isSentTo(cookie, address))
    );
  });
  const left = await jar.remove(doomed);
  if (left.length === 0) return doomed.length;
  throw new HolmError(
    'failed',
    `These cookies are still there: ${spellList(left.map(spellCookie))}. A page may be setting them again: close it first.`,
  );
}

export function spellRefused(cookies: Cookie[]): string {
  return spellList(cookies.map((cookie) => `the cookie ${spellCookie(cookie)} (${likelyFault(cookie)})`));
}

export function spellCookie({ name, domain }: Cookie): string {
  return `${quote(name)} of ${quote(domain)}`;
}

function complete(cookie: CookieSet, url: string | undefined): Cookie {
  const { name, value, path = '/', same_site, partition } = cookie;
  const address = url === undefined ? undefined : new URL(url);
  const domain = cookie.domain === undefined ? address?.hostname : domainOf(cookie.domain, address);
  if (domain === undefined)
    throw new HolmError('bad_request', `The cookie ${quote(name)} needs a url or a domain.`);
  if (hasExpired(cookie)) {
    const repair = 'Give Unix seconds, or clear the cookie.';
    throw new HolmError('bad_request', `The cookie ${quote(name)} expires in the past. ${repair}`);
  }
  const must_be_secure =
    /^__(secure|host|http)-/i.test(name) || same_site === 'None' || partition !== undefined;
  const secure = cookie.secure ?? (address?.protocol === 'https:' || must_be_secure);
  return { ...cookie, value: value.trim(), domain, path, secure };
}

function domainOf(given: string, address: URL | undefined): string {
  const host = /^[^/\\?#]+$/.test(given) ? domainToASCII(given.replace(/^\./, '')) : '';
  if (!host)
    throw new HolmError(
      'bad_request',
      `${quote(given)} is not a domain. Write it as "example.com", with no scheme or port.`,
    );
  if (isIP(host) || !host.includes('.')) return host;
  const is_above = address && address.hostname !== host && reaches(`.${host}`, address.hostname);
  return given.startsWith('.') || is_above ? `.${host}` : host;
}

function likelyFault({ name, value, domain, path, secure, same_site, partition }: Cookie): string {
  if (Buffer.byteLength(name + value) > MAX_COOKIE_BYTES) return `it is over ${MAX_COOKIE_BYTES} bytes`;
  if (/[;\p{Cc}]/u.test(name + value) || name.includes('='))
    return 'it holds a ";" or a control character, or its name a "="';
  if (name !== name.trim() || value !== value.trim()) return 'its name or value begins or ends with a space';
  if (/^__host-/i.test(name) && (domain.startsWith('.') || path !== '/'))
    return 'that name needs the path "/" and no subdomains';
  if (!secure && (name.startsWith('__') || same_site === 'None' || partition)) return 'it must be secure';
  if (!secure) return 'a secure cookie of that name may be in the way, or the domain is not one to take it';
  return 'check its domain, path and attributes';
}
