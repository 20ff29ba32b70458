import { HolmError } from '../errors.ts';

const BEARER = 'holm bearer';

export interface Request {
  method?: 'POST' | 'DELETE';
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** The REST API as the signed-in user. The bearer is kept for this tab alone, and leaves it only in a header. */
export const api = {
  onUnauthorized(): void {},

  get has_bearer(): boolean {
    return sessionStorage.getItem(BEARER) !== null;
  },

  /** The bearer is kept only once the server has taken it. */
  async signIn(bearer: string): Promise<void> {
    await send('/v1/boxes', {}, bearer);
    sessionStorage.setItem(BEARER, bearer);
  },

  /** The viewer keeps its tickets in the same storage, and they go too. */
  signOut(): void {
    sessionStorage.clear();
  },

  async fetch(path: string, request: Request = {}): Promise<Response> {
    return send(path, request, sessionStorage.getItem(BEARER)).catch((error) => {
      if (error.status === 401) api.onUnauthorized();
      throw error;
    });
  },

  async json<Reply>(path: string, request?: Request): Promise<Reply> {
    return (await api.fetch(path, request)).json();
  },

  async blob(path: string, request?: Request): Promise<Blob> {
    return (await api.fetch(path, request)).blob();
  },
};

export function boxPath(id: string, screen?: number): string {
  return `/v1/boxes/${encodeURIComponent(id)}${screen === undefined ? '' : `/screens/${screen}`}`;
}

/** Does `work` now and after each pause, while the tab is in sight, until `signal` aborts. */
export async function poll(pause_ms: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  for (let is_first = true; !signal.aborted; is_first = false) {
    if (is_first || !document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, pause_ms));
  }
}

async function send(
  path: string,
  { body, headers, ...rest }: Request,
  bearer: string | null,
): Promise<Response> {
  const reply = await fetch(path, {
    ...rest,
    body: JSON.stringify(body),
    cache: 'no-store',
    headers: {
      ...headers,
      ...(body && { 'content-type': 'application/json' }),
      ...(bearer !== null && { authorization: `Bearer ${bearer}` }),
    },
  }).catch(() => {
    throw new HolmError('unavailable', 'The server does not answer.');
  });
  if (reply.ok) return reply;
  throw HolmError.fromReply(reply.status, await reply.text());
}
