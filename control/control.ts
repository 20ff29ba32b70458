import { join } from 'node:path';
import type { Call, RawCall, Transport } from '../shared/call.ts';
import { Deadline, untilAborted } from '../shared/deadline.ts';
import { HolmError } from '../shared/errors.ts';
import { LIMITS } from '../shared/limits.ts';
import { controlOps } from '../shared/ops/boxes.ts';
import { acts, DEFAULT_WITHIN_MS, LONGEST_WITHIN_MS, type Op } from '../shared/ops/op.ts';
import { isIn, type OpName, type Output, type PublicOpName, publicOps } from '../shared/ops/table.ts';
import { parse } from '../shared/parse.ts';
import { loadSigningKey } from './auth/signing-key.ts';
import { Fleet } from './boxes/fleet.ts';
import { digestOf } from './boxes/spec.ts';
import { Forwarders } from './forwarder/forwarders.ts';
import { type Context, handlers } from './handlers.ts';
import { Idempotency } from './idempotency.ts';
import { loadRuntimes } from './runtimes/registry.ts';
import { stateFolder } from './state-folder.ts';
import { memoryBackend } from './stores/backends/memory.ts';
import { openBackend } from './stores/open.ts';
import { StateFiles } from './stores/state-files.ts';
import { Store } from './stores/store.ts';

// The agent's own deadline gives the better message, so ours for a relayed call comes well after it.
const RELAY_SLACK_MS = LIMITS.screen_queue_ms + 90_000;

/** The control plane. Every call from every surface goes through `invoke`. */
export class Control implements Transport {
  readonly #idempotency = new Idempotency();
  readonly #running = new Map<Deadline, Promise<unknown>>();

  constructor(
    readonly fleet: Fleet,
    private readonly forwarders = new Forwarders(process.env),
  ) {}

  invoke<Name extends OpName>(call: Call<Name>): Promise<Output<Name>>;
  invoke(call: RawCall): Promise<unknown>;
  async invoke(call: RawCall): Promise<unknown> {
    const { op, key, screen = 0 } = call;
    if (!isIn(publicOps, op)) {
      throw new HolmError(
        'unsupported',
        `This server has no operation "${op}". It may be older than its client.`,
      );
    }
    const declared: Op = publicOps[op];
    const input = parse(declared.input, call.input ?? {}, op);
    if (!Number.isInteger(screen) || screen < 0)
      throw new HolmError('bad_request', 'A screen is a whole number from 0.');
    const id =
      declared.target === 'server'
        ? ''
        : await untilAborted(this.fleet.directory.idOf(call.box), call.signal);

    const run = (): Promise<unknown> => this.#run({ ...call, op, input, screen }, declared, id);
    if (key === undefined || !acts(declared)) return run();
    return this.#idempotency.once(key, digestOf([op, id, screen, input]), run, call.signal);
  }

  /** Resolves when the calls now in flight have ended. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#running.values());
  }

  /** Ends the calls in flight, waits for them to clean up, and hangs up on every box. */
  async close(cause = new HolmError('transport', 'The connection to the box was closed.')): Promise<void> {
    for (const deadline of this.#running.keys()) deadline.abort(cause);
    await this.idle();
    this.fleet.links.dropAll(cause);
  }

  async #run(call: RawCall & { op: PublicOpName }, declared: Op, id: string): Promise<unknown> {
    const { op, input, output, origin, screen = 0 } = call;
    const { fleet, forwarders } = this;
    const within_ms = declared.within_ms?.(input) ?? DEFAULT_WITHIN_MS;
    const slack_ms = isIn(controlOps, op) ? 0 : RELAY_SLACK_MS;
    using deadline = new Deadline(
      Math.min(within_ms + slack_ms, LONGEST_WITHIN_MS),
      `The call ${op}`,
      call.signal,
    );
    deadline.check();

    const answer = (): Promise<unknown> => {
      if (!isIn(controlOps, op)) return fleet.links.call(id, { ...call, op, signal: deadline.signal });
      const handler = handlers[op] as (input: unknown, context: Context) => Promise<unknown>;
      const handle = (): Promise<unknown> =>
        handler(input, { fleet, forwarders, id, screen, origin, deadline, output });
      // A change runs to its end, clean-up included. A look can be left behind.
      if (!acts(declared)) return deadline.race(handle());
      // An install takes minutes, and a stop or a removal must not wait behind it.
      return id && op !== 'install_apps' ? fleet.inTurn(id, handle) : handle();
    };
    try {
      const answered = answer();
      this.#running.set(deadline, answered);
      return await answered;
    } catch (error) {
      throw HolmError.from(error);
    } finally {
      this.#running.delete(deadline);
    }
  }
}

/** A control plane with no server. Named states must outlive its process, and nothing else has to. */
export function openEmbedded(env: NodeJS.ProcessEnv): Control {
  const key = loadSigningKey(env);
  const store = new Store(memoryBackend(), key, new StateFiles(join(stateFolder(env), 'states')));
  return new Control(new Fleet(loadRuntimes(env), store, key), new Forwarders(env));
}

/** A server's control plane, on the store that the environment names. */
export async function openServed(env: NodeJS.ProcessEnv): Promise<Control> {
  const [registry, key] = [loadRuntimes(env), loadSigningKey(env)];
  const store = await Store.open(await openBackend(env), key);
  return new Control(new Fleet(registry, store, key), new Forwarders(env));
}
