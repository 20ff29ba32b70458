import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Where holm keeps this user's key, and the images and boxes of the embedded runtime. */
export function stateFolder({ XDG_STATE_HOME }: NodeJS.ProcessEnv): string {
  const base =
    XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
  return join(base, 'holm');
}
