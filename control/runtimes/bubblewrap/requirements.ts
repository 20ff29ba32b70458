import { constants } from 'node:fs';
import { messageOf } from '../../../shared/errors.ts';
import { isAllowed, type Lack, programLack, run } from '../programs.ts';
import { droppedId } from './account.ts';
import { trialCommand } from './sandbox.ts';

const TRIAL_WITHIN_MS = 10_000;

export function sandboxLack(): Lack | undefined {
  if (process.platform !== 'linux') return { detail: 'bubblewrap needs Linux.', repair: 'Use Docker.' };
  return programLack('bwrap', 'bubblewrap') ?? programLack('flock', 'util-linux');
}

export async function namespaceLack(): Promise<Lack | undefined> {
  try {
    await run(trialCommand(), AbortSignal.timeout(TRIAL_WITHIN_MS));
    return undefined;
  } catch (error) {
    return {
      detail: `A box's namespaces cannot be made here (${messageOf(error)}).`,
      repair:
        'Allow unprivileged user namespaces: see the sysctls user.max_user_namespaces, kernel.unprivileged_userns_clone and kernel.apparmor_restrict_unprivileged_userns. A container must be privileged.',
    };
  }
}

export function slirpLack(): Lack | undefined {
  return programLack('slirp4netns', 'slirp4netns');
}

export function tunLack(): Lack | undefined {
  if (isAllowed('/dev/net/tun', constants.R_OK | constants.W_OK)) return undefined;
  const open = droppedId() === undefined ? ' && sudo chmod 666 /dev/net/tun' : '';
  return {
    detail: '/dev/net/tun is missing, or closed to this user.',
    repair: `Run "sudo modprobe tun${open}".`,
  };
}
