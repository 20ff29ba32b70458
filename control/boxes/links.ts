import { randomUUID } from 'node:crypto';
import type { Call, RawCall } from '../../shared/call.ts';
import { Deadline, untilAborted } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { Link } from '../../shared/link/link.ts';
import { TOKEN_HEADER } from '../../shared/link/protocol.ts';
import { signToken } from '../../shared/link/token.ts';
import { acts } from '../../shared/ops/op.ts';
import { type AgentOpName, agentOps, type Output } from '../../shared/ops/table.ts';
import { LINK_PATH } from '../../shared/routes.ts';
import type { SigningKey } from '../auth/signing-key.ts';
import type { Directory } from './directory.ts';

const TOKEN_LIFE_MS = 120_000;
const DIAL_WITHIN_MS = 60_000;
const ATTEMPT_WITHIN_MS = 10_000;
// No runtime tells when an agent starts to listen, so a dial polls.
const REDIAL_AFTER_MS = { first: 20, most: 250 };
const PULSE_MS = 500;
const SILENT_FOR_MS = 60_000;

/** One link to each box in use, dialled on the first call and again after it drops. */
export class Links {
  readonly #links = new Map<string, { link: Promise<Link>; dialling: AbortController }>();
  readonly #watched = new WeakSet<Link>();

  constructor(
    private readonly directory: Directory,
    private readonly key: SigningKey,
  ) {}

  /** Has a box's agent answer a call. */
  async call<Name extends AgentOpName>(id: string, call: Call<Name>): Promise<Output<Name>>;
  async call(id: string, call: RawCall & { op: AgentOpName }): Promise<unknown>;
  async call(id: string, call: RawCall & { op: AgentOpName }): Promise<unknown> {
    const declared = agentOps[call.op];
    const link = await untilAborted(this.#linkTo(id), call.signal);
    const key = acts(declared) ? (call.key ?? randomUUID()) : undefined;
    const watch = setTimeout(() => this.#watch(id, link), PULSE_MS);
    try {
      // A box is not trusted, so neither is the shape of its answer.
      const answer = declared.output.safeParse(await link.call({ ...call, key, box: undefined }));
      if (answer.success) return answer.data;
      throw new HolmError('transport', `Box ${id} gave a malformed answer to ${call.op}.`, {
        retryable: false,
      });
    } catch (thrown) {
      const error = link.isOpen ? thrown : await this.#whyDropped(id, thrown);
      const unsafe = acts(declared) && call.key === undefined;
      throw unsafe && error instanceof HolmError ? error.notRetryable() : error;
    } finally {
      clearTimeout(watch);
    }
  }

  /** Ends the link to a box. Calls in flight fail with `cause`. */
  drop(id: string, cause: HolmError): void {
    const held = this.#links.get(id);
    this.#links.delete(id);
    held?.dialling.abort(cause);
    held?.link.then((link) => link.close(cause)).catch(() => {});
  }

  dropAll(cause: HolmError): void {
    for (const id of [...this.#links.keys()]) this.drop(id, cause);
  }

  #linkTo(id: string): Promise<Link> {
    const held = this.#links.get(id);
    if (held) return held.link;
    const dialling = new AbortController();
    const link = this.#dial(id, dialling.signal);
    const forget = (): void => {
      if (this.#links.get(id)?.link === link) this.#links.delete(id);
    };
    this.#links.set(id, { link, dialling });
    link.then((open) => open.closed).then(forget, forget);
    return link;
  }

  async #dial(id: string, signal: AbortSignal): Promise<Link> {
    using deadline = new Deadline(DIAL_WITHIN_MS, `Connecting to box ${id}`, signal);
    for (let pause_ms = REDIAL_AFTER_MS.first; ; pause_ms = Math.min(pause_ms * 1.1, REDIAL_AFTER_MS.most)) {
      const { entry } = await deadline.race(this.directory.running(id));
      const token = await signToken(
        this.key.private_key,
        { box: id, scope: 'link' },
        Date.now() + TOKEN_LIFE_MS,
      );
      using attempt = new Deadline(ATTEMPT_WITHIN_MS, 'The handshake', deadline.signal);
      try {
        return await Link.open({
          url: `ws://box${LINK_PATH}`,
          headers: { [TOKEN_HEADER]: token },
          connection: await entry.runtime.connect(id),
          dropped: `The agent in box ${id} died during the call, so the call may or may not have taken effect. The agent restarts by itself; look at the screen before repeating an action.`,
          signal: attempt.signal,
        });
      } catch (thrown) {
        const error = HolmError.from(thrown);
        if (error.status === 401 || error.status === 403) {
          throw new HolmError('transport', `Box ${id} refused this server: ${error.message}`, {
            retryable: false,
          });
        }
        deadline.obstacle = `its agent does not answer (${error.message})`;
      }
      await deadline.pass(pause_ms);
    }
  }

  /** A box that is frozen behind our back keeps its socket open, so only silence gives it away. */
  async #watch(id: string, link: Link): Promise<void> {
    if (this.#watched.has(link)) return;
    this.#watched.add(link);
    let heard_ms = performance.now();
    let pong: Promise<boolean> | undefined;
    while (link.isOpen && link.isBusy) {
      pong ??= link.ping().then(() => true);
      const [answered] = await Promise.all([Promise.race([pong, pulse()]), pulse()]);
      if (answered) [heard_ms, pong] = [performance.now(), undefined];
      else if (performance.now() - heard_ms > SILENT_FOR_MS) {
        link.close(
          new HolmError(
            'transport',
            `The agent in box ${id} has stopped answering. Stop and resume the box.`,
          ),
        );
      } else await this.directory.running(id).catch((error: HolmError) => link.close(cutShort(error)));
    }
    this.#watched.delete(link);
  }

  /** A link also drops because its box ended, and then that is the cause to report. */
  async #whyDropped(id: string, error: unknown): Promise<unknown> {
    if (!(error instanceof HolmError) || error.code !== 'transport') return error;
    return this.directory.running(id).then(() => error, cutShort);
  }
}

/** The failure of a call whose box stopped running under it. */
export function cutShort({ code, message }: HolmError): HolmError {
  return new HolmError(code, `The call was cut short, and may have taken effect in part. ${message}`);
}

function pulse(): Promise<false> {
  return new Promise((resolve) => setTimeout(resolve, PULSE_MS, false).unref());
}
