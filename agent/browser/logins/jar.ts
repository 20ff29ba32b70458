import type { Protocol } from 'devtools-protocol';
import type { Deadline } from '../../../shared/deadline.ts';
import type { Cookie } from '../../../shared/ops/login-shapes.ts';
import type { Browser } from '../browser.ts';
import { unlessGone } from '../cdp.ts';
import { identityOf } from './cookie-scope.ts';

const LONG_AGO = 1;

/** The cookies of a browser, or of one of its groups. Chromium drops some without a word, so each change is read back. */
export class Jar {
  constructor(
    private readonly browser: Browser,
    private readonly group: string | undefined,
    private readonly deadline: Deadline,
  ) {
    if (group !== undefined) browser.requireGroup(group);
  }

  async list(): Promise<Cookie[]> {
    const asking = this.browser.channel.send('Storage.getCookies', { browserContextId: this.group });
    const { cookies } = await this.deadline.race(asking);
    // These are of a frame that is anonymous, and end with it. No key names their partition.
    return cookies.filter(({ partitionKeyOpaque }) => !partitionKeyOpaque).map(fromProtocol);
  }

  /** `stored` is as the browser has them now. */
  async put(cookies: Cookie[]): Promise<{ stored: Cookie[]; refused: Cookie[] }> {
    const wanted = new Map(cookies.map((cookie) => [identityOf(cookie), cookie]));
    const accepted = await this.#write([...wanted.values()]);
    const stored = new Map((await this.list()).map((cookie) => [identityOf(cookie), cookie]));
    const outcome = { stored: [] as Cookie[], refused: [] as Cookie[] };
    for (const [identity, cookie] of wanted) {
      const found = stored.get(identity);
      if (accepted.has(cookie) && found?.value === cookie.value) outcome.stored.push(found);
      else outcome.refused.push(cookie);
    }
    return outcome;
  }

  /** Returns those that are there all the same. */
  async remove(cookies: Cookie[]): Promise<Cookie[]> {
    await this.#write(cookies.map((cookie) => ({ ...cookie, expires: LONG_AGO })));
    const doomed = new Set(cookies.map(identityOf));
    return (await this.list()).filter((cookie) => doomed.has(identityOf(cookie)));
  }

  /** One at a time, since Chromium refuses a whole list for one fault and does not say which. */
  async #write(cookies: Cookie[]): Promise<Set<Cookie>> {
    const writes = cookies.map(async (cookie) => {
      const request = { cookies: [toProtocol(cookie)], browserContextId: this.group };
      return this.browser.channel.send('Storage.setCookies', request).then(() => cookie, unlessGone);
    });
    return new Set((await this.deadline.race(Promise.all(writes))).filter((cookie) => cookie !== undefined));
  }
}

function fromProtocol(cookie: Protocol.Network.Cookie): Cookie {
  const { name, value, domain, path, secure, partitionKey: key } = cookie;
  return {
    ...{ name, value, domain, path },
    expires: cookie.session ? undefined : cookie.expires,
    http_only: cookie.httpOnly,
    secure,
    same_site: cookie.sameSite,
    partition: key && { top_level_site: key.topLevelSite, has_cross_site_ancestor: key.hasCrossSiteAncestor },
  };
}

function toProtocol(cookie: Cookie): Protocol.Network.CookieParam {
  const { name, value, domain, path, expires, secure, partition: key } = cookie;
  return {
    ...{ name, value, domain, path, secure },
    expires: expires !== undefined && expires > 0 ? expires : undefined,
    httpOnly: cookie.http_only,
    sameSite: cookie.same_site,
    partitionKey: key && {
      topLevelSite: key.top_level_site,
      hasCrossSiteAncestor: key.has_cross_site_ancestor,
    },
  };
}

/** Some tools write the expiry of a session cookie as -1 or 0. */
export function hasExpired({ expires }: Pick<Cookie, 'expires'>): boolean {
  return expires !== undefined && expires > 0 && expires * 1000 <= Date.now();
}
