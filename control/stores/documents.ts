import type { z } from 'zod';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { log } from '../../shared/log.ts';
import type { Backend } from './backend.ts';

/** A backend whose failures are ours, and which reads and writes JSON. */
export interface Documents extends Backend {
  /** A value that is damaged counts as none. */
  read<Schema extends z.ZodType>(key: string, schema: Schema): Promise<z.output<Schema> | undefined>;
}

export function bytesOf(value: object): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** Whatever goes wrong in a backend, from a full disk to a database that is down, may pass. */
export function documentsIn(backend: Backend): Documents {
  const { where, durable, tryLock } = backend;
  const fail = (cause: unknown): never => {
    throw new HolmError('unavailable', `The store ${where} cannot be used just now: ${messageOf(cause)}.`, {
      cause,
    });
  };
  return {
    where,
    durable,
    get: (key) => backend.get(key).catch(fail),
    put: (key, value) => backend.put(key, value).catch(fail),
    create: (key, value) => backend.create(key, value).catch(fail),
    delete: (key) => backend.delete(key).catch(fail),
    keys: (prefix, after) => backend.keys(prefix, after).catch(fail),
    tryLock: tryLock && ((name) => tryLock(name).catch(fail)),
    close: () => backend.close().catch(fail),
    async read(key, schema) {
      const bytes = await backend.get(key).catch(fail);
      try {
        return bytes && schema.parse(JSON.parse(Buffer.from(bytes).toString()));
      } catch {
        log(`${key} ${where} is damaged`);
        return undefined;
      }
    },
  };
}
