import pg from 'pg';
import { log } from '../../../shared/log.ts';
import type { Backend } from '../backend.ts';
import { sqlBackend } from './sql.ts';

const CONNECT_WITHIN_MS = 10_000;
const QUERY_WITHIN_MS = 30_000;

// Servers that start together would trip over each other's CREATE. "C" sorts keys by their bytes.
const SET_UP = `SELECT pg_advisory_xact_lock(hashtext('holm_store'));
  CREATE TABLE IF NOT EXISTS holm_store (key TEXT COLLATE "C" PRIMARY KEY, value BYTEA NOT NULL)`;

// Advisory locks belong to the whole database, and one database may hold a store in each of its schemas.
const LOCK_ID = `hashtextextended($1, 'holm_store'::regclass::oid::bigint)`;

export async function postgresBackend(url: string, connections: number): Promise<Backend> {
  const settings = {
    connectionString: url,
    connectionTimeoutMillis: CONNECT_WITHIN_MS,
    query_timeout: QUERY_WITHIN_MS,
  };
  const pool = new pg.Pool({ ...settings, max: connections });
  // The pool drops that connection, and makes another when one is needed.
  pool.on('error', (error) => log('an idle connection to PostgreSQL was lost', error));
  await pool.query(SET_UP);
  const locks = new AdvisoryLocks(settings);
  return sqlBackend(async (sql, ...parameters) => (await pool.query(sql, parameters)).rows, {
    where: 'in PostgreSQL',
    tryLock: (name) => locks.take(name),
    close: async () => void (await Promise.all([pool.end(), locks.close()])),
  });
}

/** All of a process's locks are on one connection of their own, so that long work takes none from the pool. */
class AdvisoryLocks {
  #client: Promise<pg.Client> | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly settings: pg.ClientConfig) {}

  async take(name: string): Promise<AsyncDisposable | undefined> {
    const client = await this.#connected();
    if (!(await this.#ask(client, 'pg_try_advisory_lock', name))) return undefined;
    // A connection that fails has lost its locks by itself.
    return {
      [Symbol.asyncDispose]: () => this.#ask(client, 'pg_advisory_unlock', name).then(ignore, ignore),
    };
  }

  async close(): Promise<void> {
    await this.#client?.then((client) => client.end(), ignore);
  }

  /** A connection takes one query at a time. After a failure there is no telling which locks it has, so it is ended. */
  #ask(client: pg.Client, procedure: string, name: string): Promise<boolean> {
    const answer = this.#turn.then(() => client.query(`SELECT ${procedure}(${LOCK_ID}) AS done`, [name]));
    this.#turn = answer.catch(() => void client.end());
    return answer.then(({ rows }) => rows[0].done);
  }

  #connected(): Promise<pg.Client> {
    if (this.#client) return this.#client;
    const client = new pg.Client({ ...this.settings, keepAlive: true });
    const connected = client.connect().then(() => client);
    const forget = (): void => {
      if (this.#client === connected) this.#client = undefined;
    };
    client.on('error', forget).on('end', forget);
    connected.catch(forget);
    this.#client = connected;
    return connected;
  }
}

function ignore(): void {}
