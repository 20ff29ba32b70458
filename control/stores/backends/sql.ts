import type { Backend } from '../backend.ts';

/** Runs one statement, whose parameters are written $1 and $2, and gives its rows. */
export type Query = (sql: string, ...parameters: (string | Buffer)[]) => Promise<Record<string, unknown>[]>;

/** Follows every character of a key. */
const AFTER_ALL = '~';

/** One table, `holm_store`, in the SQL that SQLite and PostgreSQL share. */
export function sqlBackend(query: Query, rest: Pick<Backend, 'where' | 'close' | 'tryLock'>): Backend {
  const insert = (on_conflict: string, key: string, value: Uint8Array): ReturnType<Query> =>
    query(
      `INSERT INTO holm_store (key, value) VALUES ($1, $2) ON CONFLICT (key) DO ${on_conflict} RETURNING key`,
      key,
      Buffer.from(value),
    );
  return {
    ...rest,
    durable: true,
    async get(key) {
      const [row] = await query('SELECT value FROM holm_store WHERE key = $1', key);
      return row && new Uint8Array(row.value as ArrayBuffer);
    },
    put: async (key, value) => void (await insert('UPDATE SET value = excluded.value', key, value)),
    create: async (key, value) => (await insert('NOTHING', key, value)).length > 0,
    delete: async (key) => void (await query('DELETE FROM holm_store WHERE key = $1 RETURNING key', key)),
    async keys(prefix, after = '') {
      const [from, relation] = after < prefix ? [prefix, '>='] : [after, '>'];
      const sql = `SELECT key FROM holm_store WHERE key ${relation} $1 AND key < $2 ORDER BY key`;
      return (await query(sql, from, prefix + AFTER_ALL)).map(({ key }) => String(key));
    },
  };
}
