import pg from 'pg';
import { log } from '../../../shared/log.ts';
import type { Backend } from '../backend.ts';
import { sqlBackend } from './sql.ts';

const CONNECT_WITHIN_MS = 10_000;
const QUERY_WITHIN_MS = 30_000;

// Servers that start together would trip over each other's CREATE. "C" sorts keys by their bytes.
const SET_UP = `SELECT pg_advisory_xact_lock(hashtext('holm_store'));
  CREATE TABLE IF NOT EXISTS holm_store (key TEXT COLLATE "C" PRIMARY KEY, value BYTEA NOT NULL)`;

export async function postgresBackend(url: string, connections: number): Promise<Backend> {
  const pool = new pg.Pool({
    connectionString: url,
    max: connections,
    connectionTimeoutMillis: CONNECT_WITHIN_MS,
    query_timeout: QUERY_WITHIN_MS,
  });
  // The pool drops that connection, and makes another when one is needed.
  pool.on('error', (error) => log('an idle connection to PostgreSQL was lost', error));
  await pool.query(SET_UP);
  return sqlBackend(async (sql, ...parameters) => (await pool.query(sql, parameters)).rows, {
    where: 'in PostgreSQL',
    close: () => pool.end(),
  });
}
