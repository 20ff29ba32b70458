import { inject } from 'vitest';

/** The files of the desktop suite run a second time with this true. vitest.config.ts lists them. */
export const ON_WAYLAND = inject('server') === 'wayland';

/** The display server's program. */
export const SERVER = ON_WAYLAND ? 'sway' : 'Xvnc';
