import { inject } from 'vitest';

/** The runtimes that answer on this machine, the default first. In CI that is all of them. */
export const RUNTIMES = inject('runtimes');

/** For a test that starts the CLI many times: it then loads no other runtime's client to look for its box. */
export const ONE_RUNTIME = { HOLM_SERVER_RUNTIMES: RUNTIMES[0] };
