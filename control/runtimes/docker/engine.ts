import type Docker from 'dockerode';
import { errnoOf, HolmError, messageOf } from '../../../shared/errors.ts';
import { type Endpoint, findEndpoint } from './endpoint.ts';

/** For questions that change nothing. An engine that is stuck accepts them, and never answers. */
export const ANSWER_WITHIN_MS = 10_000;

/** A Docker engine, found as Docker's own client finds it. Slow to import, dockerode loads at first use. */
export class Engine {
  #found: Endpoint | undefined;
  #client: Promise<Docker> | undefined;

  constructor(private readonly context?: string) {}

  /** Whether a port that the engine publishes on its loopback is on ours too. */
  get isLocal(): boolean {
    return /^(unix|npipe):/.test(this.#endpoint.address);
  }

  /** Runs requests, turning their failures into ours. `doing` completes "Docker could not". */
  async ask<T>(doing: string, requests: (docker: Docker) => Promise<T>): Promise<T> {
    const endpoint = this.#endpoint;
    this.#client ??= import('dockerode').then(({ default: Client }) => new Client(endpoint.options));
    try {
      return await requests(await this.#client);
    } catch (cause) {
      if (cause instanceof HolmError) throw cause;
      if (statusOf(cause) === undefined) throw unreachable(endpoint, cause);
      const code = statusOf(cause) === 404 ? 'not_found' : 'failed';
      throw new HolmError(code, `Docker could not ${doing}: ${engineWords(cause)}`, { cause });
    }
  }

  /** Once it is found, it stays: a `docker context use` must not make a server's boxes seem lost. */
  get #endpoint(): Endpoint {
    this.#found ??= findEndpoint(this.context, process.env);
    return this.#found;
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

function unreachable({ address, setting }: Endpoint, cause: unknown): HolmError {
  const repair =
    errnoOf(cause) === 'EACCES' ? 'Add this user to the "docker" group.' : `Start it, or check ${setting}.`;
  const message = `The Docker engine at ${address} does not answer (${messageOf(cause)}). ${repair}`;
  return new HolmError('unavailable', message, { cause });
}
