import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import Database from 'libsql';
import type { Backend } from '../backend.ts';
import { type Query, sqlBackend } from './sql.ts';

const BUSY_WITHIN_MS = 10_000;

/** `url` is a path, with or without `sqlite:` or `file:` before it. */
export function sqliteBackend(url: string): Backend {
  const path = resolve(url.replace(/^(sqlite|file):(\/\/)?([^?]*).*$/i, '$3'));
  mkdirSync(dirname(path), { recursive: true });
  // SQLite would make it readable by everyone.
  appendFileSync(path, '', { mode: 0o600 });
  const database = new Database(path);
  database.exec(`PRAGMA busy_timeout = ${BUSY_WITHIN_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS holm_store (key TEXT PRIMARY KEY, value BLOB NOT NULL)`);
  const query: Query = async (sql, ...parameters) =>
    database.prepare(sql.replaceAll('$', '?')).all(parameters) as Record<string, unknown>[];
  return sqlBackend(query, { where: `in ${path}`, close: async () => void database.close() });
}
