import type Docker from 'dockerode';
import type { ContainerInfo } from 'dockerode';
import { except } from './engine.ts';

// A box that is frozen for a copy must not pass for a paused one, in any process. So its name says that it is
// held, and until when. Renaming by the old name fails if another has renamed it since, which makes that a lock.

const LEASE_MS = 15_000;
const RENEW_EVERY_MS = 3000;
const MARK = /(?:-held-(\d+))?(-until-\d+)?$/;

/** When the hold on a box lapses, if it has one. */
export function holdOn(row: ContainerInfo): number | undefined {
  const until = MARK.exec(nameOf(row))?.[1];
  return until === undefined ? undefined : Number(until);
}

/** Marks a box that has no hold, until the result is disposed of. Undefined if its name has changed meanwhile. */
export async function hold(docker: Docker, row: ContainerInfo): Promise<AsyncDisposable | undefined> {
  let name = await mark(docker, nameOf(row), Date.now() + LEASE_MS);
  if (name === undefined) return undefined;
  let renewed = Promise.resolve();
  const renew = async (): Promise<void> => {
    name &&= await mark(docker, name, Date.now() + LEASE_MS).catch(() => name);
  };
  const renewing = setInterval(() => {
    renewed = renewed.then(renew);
  }, RENEW_EVERY_MS);
  return {
    async [Symbol.asyncDispose]() {
      clearInterval(renewing);
      await renewed;
      if (name !== undefined) await mark(docker, name, undefined);
    },
  };
}

/** Whoever comes by thaws a box whose holder has died. Says whether this was such a box. */
export async function releaseIfLapsed(docker: Docker, row: ContainerInfo): Promise<boolean> {
  if ((holdOn(row) ?? Number.POSITIVE_INFINITY) > Date.now()) return false;
  // The engine answers 500 for a container that another has just thawed.
  if (row.State === 'paused')
    await docker
      .getContainer(nameOf(row))
      .unpause()
      .catch(except(404, 409, 500));
  await mark(docker, nameOf(row), undefined);
  return true;
}

/** Resolves with the new name, or with undefined if no container has the old one. */
function mark(docker: Docker, old: string, until_ms: number | undefined): Promise<string | undefined> {
  const name = old.replace(MARK, `${until_ms === undefined ? '' : `-held-${until_ms}`}$2`);
  return docker
    .getContainer(old)
    .rename({ name })
    .then(() => name, except(404));
}

function nameOf({ Names }: ContainerInfo): string {
  return Names?.[0]?.slice(1) ?? '';
}
