import { AwsClient } from 'aws4fetch';
import { messageOf } from '../../../shared/errors.ts';
import type { Backend } from '../backend.ts';

const REQUEST_WITHIN_MS = 30_000;
/** Of a request that the server answers with 429 or a 5xx. */
const RETRIES = 3;
const PRECONDITION_FAILED = 412;

export interface Bucket {
  endpoint: string;
  bucket: string;
  region: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  access_key_id: string;
  secret_access_key: string;
}

/** An object for each key, addressed by path. The server must honour `If-None-Match`, as Amazon's does. */
export function s3Backend({ endpoint, bucket, region, prefix, ...keys }: Bucket): Backend {
  const credentials = { accessKeyId: keys.access_key_id, secretAccessKey: keys.secret_access_key };
  const client = new AwsClient({ ...credentials, service: 's3', region, retries: RETRIES });
  const base = `${endpoint.replace(/\/+$/, '')}/${bucket}`;

  /** The body of the answer. A refusal that `isAnswer` gives undefined, and any other throws. */
  async function ask(
    path: string,
    init: RequestInit,
    isAnswer?: (status: number, code: string) => boolean,
  ): Promise<Buffer | undefined> {
    const reply = await client
      .fetch(base + path, { ...init, signal: AbortSignal.timeout(REQUEST_WITHIN_MS) })
      .catch((error) => Promise.reject(new Error(messageOf(error.cause ?? error))));
    const body = Buffer.from(await reply.arrayBuffer());
    if (reply.ok) return body;
    const [code = ''] = textsIn(body.toString(), 'Code');
    if (isAnswer?.(reply.status, code)) return undefined;
    throw new Error(`it answered ${reply.status} ${code.slice(0, 100)}`.trim());
  }

  // A bucket that is missing is a 404 too.
  const isAbsent = (_: number, code: string): boolean => code === 'NoSuchKey';
  return {
    where: `in the bucket ${bucket}`,
    durable: true,
    get: (key) => ask(`/${prefix}${key}`, {}, isAbsent),
    put: async (key, body) => void (await ask(`/${prefix}${key}`, { method: 'PUT', body })),
    async create(key, body) {
      const init = { method: 'PUT', body, headers: { 'if-none-match': '*' } };
      return (await ask(`/${prefix}${key}`, init, (status) => status === PRECONDITION_FAILED)) !== undefined;
    },
    delete: async (key) => void (await ask(`/${prefix}${key}`, { method: 'DELETE' }, isAbsent)),
    async keys(wanted, after) {
      const found: string[] = [];
      for (let more = true; more; ) {
        const query = new URLSearchParams({ 'list-type': '2', prefix: prefix + wanted });
        // SeaweedFS forgets the prefix when it is to start before it.
        const last = found.at(-1) ?? (after?.startsWith(wanted) ? prefix + after : undefined);
        if (last) query.set('start-after', last);
        const page = String(await ask(`?${query}`, {}));
        const listed = textsIn(page, 'Key');
        found.push(...listed);
        more = listed.length > 0 && textsIn(page, 'IsTruncated')[0] === 'true';
      }
      return found.map((key) => key.slice(prefix.length)).filter((key) => key > (after ?? ''));
    },
    close: async () => {},
  };
}

/** Keys and prefixes have no character that XML escapes. */
function textsIn(xml: string, tag: string): string[] {
  return [...xml.matchAll(new RegExp(`<${tag}>([^<]*)</${tag}>`, 'g'))].map(([, text = '']) => text);
}
