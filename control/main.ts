#!/usr/bin/env node
import { once } from 'node:events';
import { setTimeout as after } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { errnoOf, HolmError } from '../shared/errors.ts';
import { log } from '../shared/log.ts';
import { VERSION } from '../shared/version.ts';
import type { Control } from './control.ts';
import { readSettings } from './settings.ts';

const GRACE_MS = 5000;

const USAGE = `Usage: holmd

Serves holm's REST API under /v1 and MCP at /mcp. It takes no arguments; the environment sets it up:

  HOLM_SERVER_ADDR         where to listen (127.0.0.1:8080)
  HOLM_SERVER_TOKEN        the bearer token, 16 characters or more; required off loopback
  HOLM_PUBLIC_URL          the origin that clients see, behind a proxy
  HOLM_SERVER_CONFIG       the runtimes file
  HOLM_SERVER_RUNTIMES     which runtimes to use, such as docker,bubblewrap
  HOLM_SERVER_SECRET_KEY   the 32-byte key that boxes are opened with; or HOLM_SERVER_SECRET_FILE
  HOLM_SERVER_REAP_SECS    how often overdue boxes are removed (30)
  HOLM_STORAGE_BACKEND     memory, local, sqlite, postgres or s3; the manual has each one's settings
  HOLM_CONTENT_BOUNDARIES  1 puts page text between markers in the answers of /mcp

Example:
  HOLM_SERVER_ADDR=0.0.0.0:8080 HOLM_SERVER_TOKEN="$(openssl rand -hex 32)" holmd`;

async function serve(): Promise<void> {
  const settings = readSettings(process.env);
  const told = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  const [{ openServed }, { httpServer }] = await Promise.all([
    import('./control.ts'),
    import('./rest/server.ts'),
  ]);
  const control = await openServed(process.env);
  const app = await httpServer(control, settings);
  const { boxes } = await control.invoke({ op: 'list_boxes', input: {} });

  const { host, port } = settings;
  const address = await app.listen({ host, port }).catch((error) => {
    if (errnoOf(error) !== 'EADDRINUSE') throw error;
    throw new HolmError('unavailable', `${host}:${port} is in use. Set HOLM_SERVER_ADDR to a free address.`);
  });
  log(`holmd ${VERSION} is listening on ${address}; boxes taken back: ${boxes.length}`);
  void every(settings.reap_ms, 'sweep', async () => {
    for (const id of (await control.invoke({ op: 'sweep', input: {} })).boxes)
      log(`removed ${id}, whose time was up`);
  });
  void every(settings.prune_ms, 'prune the store', () =>
    control.fleet.store.prune(Date.now() - settings.keep_entries_ms),
  );

  await told;
  await shutDown(app, control);
}

async function every(ms: number, chore: string, work: () => Promise<unknown>): Promise<never> {
  for (;;) {
    await work().catch((error) => log(`could not ${chore}`, error));
    await after(ms);
  }
}

/** Calls in flight get a few seconds, then a true error. Boxes keep running. */
async function shutDown(app: FastifyInstance, control: Control): Promise<void> {
  log('holmd is shutting down');
  const closed = app.close();
  await Promise.race([control.idle(), after(GRACE_MS)]);
  await control.close(new HolmError('unavailable', 'The server shut down during the call.'));
  // The last replies are written a few turns after their calls end.
  await Promise.race([closed, after(GRACE_MS / 20)]);
  await Promise.race([control.fleet.store.close(), after(GRACE_MS)]);
}

const [argument] = process.argv.slice(2);
if (argument === undefined) {
  await serve().catch((error) => {
    log('holmd', error);
    process.exit(1);
  });
  process.exit(0);
} else if (['--version', '-V'].includes(argument)) console.log(VERSION);
else if (['--help', '-h'].includes(argument)) console.log(USAGE);
else {
  console.error(USAGE);
  process.exitCode = 2;
}
