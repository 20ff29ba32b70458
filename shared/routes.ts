// The addresses that both ends of a connection must know.

export const HEALTH_PATH = '/v1/health';
export const HEALTH = { ok: true, service: 'holm-server' } as const;

/** Where both an agent and holmd accept a link. */
export const LINK_PATH = '/v1/link';

/** `POST /v1/calls/{op}` takes and returns one packed message, so that bytes travel as bytes. */
export const CALLS_PATH = '/v1/calls';
export const PACKED_TYPE = 'application/vnd.holm.packed';
