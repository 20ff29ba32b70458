import { inject } from 'vitest';

/** The runtimes that answer on this machine, the default first. In CI that is all of them. */
export const RUNTIMES = inject('runtimes');
