import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { errnoOf, HolmError, messageOf } from '../../../shared/errors.ts';

const SYSTEM_SOCKET = '/var/run/docker.sock';

/** For questions that change nothing. An engine that is stuck accepts them, and never answers. */
export const ANSWER_WITHIN_MS = 10_000;

/** A Docker engine, found as Docker's own client finds it. Slow to import, dockerode loads at first use. */
export class Engine {
  #client: Promise<Docker> | undefined;

  /** Whether a port that the engine publishes on its loopback is on ours too. */
  get isLocal(): boolean {
    return /^(unix|npipe):/.test(this.#address ?? '');
  }

  /** Runs requests, turning their failures into ours. `doing` completes "Docker could not". */
  async ask<T>(doing: string, requests: (docker: Docker) => Promise<T>): Promise<T> {
    const address = this.#address;
    if (!address) {
      const message = `No Docker engine was found: ${SYSTEM_SOCKET} does not exist. Start Docker, or set DOCKER_HOST.`;
      throw new HolmError('unavailable', message);
    }
    this.#client ??= import('dockerode').then(({ default: Client }) => {
      return new Client(address.startsWith('unix://') ? { socketPath: address.slice('unix://'.length) } : {});
    });
    try {
      return await requests(await this.#client);
    } catch (cause) {
      if (cause instanceof HolmError) throw cause;
      if (statusOf(cause) === undefined) throw unreachable(address, cause);
      const code = statusOf(cause) === 404 ? 'not_found' : 'failed';
      throw new HolmError(code, `Docker could not ${doing}: ${engineWords(cause)}`, { cause });
    }
  }

  get #address(): string | undefined {
    const { DOCKER_HOST, XDG_RUNTIME_DIR } = process.env;
    if (DOCKER_HOST) return DOCKER_HOST === 'unix://' ? `unix://${SYSTEM_SOCKET}` : DOCKER_HOST;
    const desktop = join(homedir(), '.docker', 'run', 'docker.sock');
    const rootless = XDG_RUNTIME_DIR ? [join(XDG_RUNTIME_DIR, 'docker.sock')] : [];
    const socket = [desktop, SYSTEM_SOCKET, ...rootless].find((path) => existsSync(path));
    return socket && `unix://${socket}`;
  }
}

/** The HTTP status with which the engine refused. */
export function statusOf(thrown: unknown): number | undefined {
  const { statusCode }: { statusCode?: unknown } = Object(thrown);
  return typeof statusCode === 'number' ? statusCode : undefined;
}

/** For `catch`: lets refusals with these statuses pass. */
export function except(...statuses: number[]): (thrown: unknown) => undefined {
  return (thrown) => {
    if (!statuses.includes(statusOf(thrown) ?? 0)) throw thrown;
  };
}

/** The engine's own message, without dockerode's guess at what the status means. */
export function engineWords(thrown: unknown): string {
  return messageOf(thrown)
    .replace(/^\(HTTP code \d+\) .*? - /, '')
    .trim();
}

function unreachable(address: string, cause: unknown): HolmError {
  const repair =
    errnoOf(cause) === 'EACCES' ? 'Add this user to the "docker" group.' : 'Start it, or check DOCKER_HOST.';
  const message = `The Docker engine at ${address} does not answer (${messageOf(cause)}). ${repair}`;
  return new HolmError('unavailable', message, { cause });
}
