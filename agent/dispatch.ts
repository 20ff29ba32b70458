import { pending } from '../shared/bell.ts';
import { type RawCall, streams } from '../shared/call.ts';
import { Deadline } from '../shared/deadline.ts';
import { HolmError } from '../shared/errors.ts';
import { acts, DEFAULT_WITHIN_MS, type Op } from '../shared/ops/op.ts';
import { type AgentOpName, agentOps, isIn } from '../shared/ops/table.ts';
import { parse } from '../shared/parse.ts';
import { Recent } from '../shared/recent.ts';
import { appHandlers } from './apps/handlers.ts';
import { Batch, type Perform } from './batch/batch.ts';
import type { Box } from './box.ts';
import { browserHandlers } from './browser/handlers.ts';
import { loginHandlers } from './browser/logins/handlers.ts';
import { relayHandlers } from './browser/relay.ts';
import { copyingHandlers } from './copying/handlers.ts';
import { screenHandlers } from './desktop/handlers.ts';
import { fileHandlers } from './files/handlers.ts';
import type { CallContext, Handlers } from './handler.ts';
import { Scribe, type Witness } from './logbook/scribe.ts';
import { recordingHandlers } from './recording/handlers.ts';
import { Replay } from './replay/replay.ts';
import type { Screen } from './screens/screen.ts';
import { barTo } from './takeover/bar.ts';
import { takeoverHandlers } from './takeover/handlers.ts';
import { PAUSING, upkeepHandlers } from './upkeep.ts';
import { widgetHandlers } from './widgets/handlers.ts';
import { windowHandlers } from './windows/handlers.ts';

const LOOKS_KEPT = 16;

type AnyHandler = (input: unknown, context: CallContext) => Promise<unknown>;

/** A call that has passed the checks, or a step of one. */
interface Checked extends Pick<RawCall, 'input' | 'key' | 'signal' | 'body' | 'output'> {
  name: AgentOpName;
  screen: Screen;
  /** A step's batch holds the screen for it, and stands for it in the journal. */
  in_batch: boolean;
  /** In a replay, what the source's step struck. */
  target?: string;
}

/** The one path from a call to its handler. Every guard is here. */
export class Dispatcher {
  readonly #handlers: Handlers<AgentOpName>;
  readonly #running = new Map<AbortController, { call: Checked; over: Promise<unknown> }>();
  /** For a caller whose link was cut. A look can use news up, so a second one would not tell the same. */
  readonly #looks = new Recent<Promise<unknown>>(LOOKS_KEPT);
  readonly #scribe: Scribe;
  #closed: HolmError | undefined;

  constructor(private readonly box: Box) {
    const scribe = new Scribe(box.logbook, box.screens);
    this.#scribe = scribe;
    this.#handlers = {
      ...screenHandlers,
      ...windowHandlers,
      ...appHandlers(box),
      ...widgetHandlers,
      ...browserHandlers,
      ...relayHandlers,
      ...loginHandlers,
      ...fileHandlers,
      ...recordingHandlers((number) => this.#screen(number).recorder),
      ...takeoverHandlers(box, () => this.#interruptBarred()),
      ...upkeepHandlers(box),
      ...copyingHandlers(box),
      read_steps: (input) => scribe.read(input),
      replay_step: async (step, { deadline }) => ({
        difference: await new Replay(step, {
          screenOf: (number) => this.#screen(number),
          perform: (step) => this.#perform({ ...step, signal: deadline.signal, in_batch: false }),
          waited: (screen, ms) => scribe.waited(screen, ms),
          deadline,
        }).run(),
      }),
      batch: (request, { screen: number, deadline }) => {
        const screen = this.#screen(number);
        const perform: Perform = (name, input) =>
          this.#perform({ name, input, screen, signal: deadline.signal, in_batch: true });
        return new Batch(screen, perform, deadline, (ms) => scribe.waited(number, ms)).run(request);
      },
    };
  }

  /** Brings the screens up. One that fails says so to the calls that need it. */
  start(): void {
    for (const screen of this.box.screens)
      screen.start().then(
        (session) => this.#scribe.follow(screen.number, session),
        () => {},
      );
  }

  async answer(call: RawCall): Promise<unknown> {
    const { op: name, key } = call;
    if (this.#closed) throw this.#closed;
    if (name === 'let_go') this.#interrupt(PAUSING);
    if (!isIn(agentOps, name)) {
      const shown = JSON.stringify(String(name).slice(0, 60));
      throw new HolmError(
        'unsupported',
        `This box's agent has no operation ${shown}. A newer box may have it.`,
      );
    }
    const op: Op = agentOps[name];
    const input = parse(op.input, call.input ?? {}, name);
    using _use = op.unattended?.(input) ? undefined : this.box.lifetime.use();
    const running = new AbortController();
    call.signal?.addEventListener('abort', () => {
      for (const [each, other] of this.#running)
        if (each === running || (call.again && key && other.call.key === key))
          each.abort(call.signal?.reason);
    });
    const checked: Checked = {
      ...call,
      name,
      input,
      signal: running.signal,
      screen: this.#screen(call.screen ?? 0),
      in_batch: false,
    };
    const over = pending<void>();
    this.#running.set(running, { call: checked, over: over.promise });
    try {
      if (key === undefined || (!acts(op) && streams(call))) return await this.#perform(checked);
      if (!acts(op)) return await (this.#looks.get(key) ?? this.#looks.set(key, this.#perform(checked)));
      const request = { key, op: name, screen: checked.screen.number, input, signal: running.signal };
      return await this.box.journal.once(request, (begin) => this.#perform(checked, begin));
    } finally {
      this.#running.delete(running);
      over.resolve();
    }
  }

  /** Fails the calls in flight with `cause`, and all later ones. */
  close(cause: HolmError): void {
    this.#closed = cause;
    this.#interrupt(cause);
  }

  #interrupt(cause: HolmError): void {
    for (const call of this.#running.keys()) call.abort(cause);
  }

  /** Fails the calls in flight that a takeover has just barred, and resolves when they have ended. */
  #interruptBarred(): Promise<unknown> {
    const ending = [...this.#running].map(([running, { call, over }]) => {
      // A DevTools connection stays, and has its commands refused one by one.
      const bar = call.name === 'devtools_connect' ? undefined : this.#barTo(call);
      if (bar)
        running.abort(
          new HolmError(
            bar.code,
            `The call was cut short, and may have taken effect in part. ${bar.message}`,
          ),
        );
      return bar && over;
    });
    return Promise.all(ending);
  }

  #barTo({ name, input, screen }: Checked): HolmError | undefined {
    return barTo(agentOps[name], input, screen, this.box.screens);
  }

  #perform(call: Checked, begin?: () => void): Promise<unknown> {
    const noted = { ...call, screen: call.screen.number };
    return this.#scribe.witness(noted, (witness) => this.#guarded(call, witness, begin));
  }

  async #guarded(call: Checked, witness: Witness | undefined, begin?: () => void): Promise<unknown> {
    const { name, input, screen, in_batch, signal, body, output } = call;
    const op: Op = agentOps[name];
    const handle = this.#handlers[name] as AnyHandler;
    if (op.feature && !this.box.boot.features.includes(op.feature)) {
      const repair = 'It cannot be added later: open a box with it, or with the default features.';
      throw new HolmError(
        'unsupported',
        `This needs the feature "${op.feature}", which this box lacks. ${repair}`,
      );
    }
    // A batch may only look, so it is its steps that are refused.
    const bar = name === 'batch' && !screen.custody.isPrivate ? undefined : this.#barTo(call);
    if (bar) throw bar;
    // The queue has a limit of its own, so a call's time starts with its turn.
    using _turn = op.effect === 'input' && !in_batch ? await screen.lock.acquire(signal) : undefined;
    if (op.effect === 'page' && !in_batch) await screen.lock.pass(signal);
    using deadline = new Deadline(op.within_ms?.(input) ?? DEFAULT_WITHIN_MS, `The ${name} call`, signal);
    const session = op.target === 'screen' ? await screen.session(deadline) : undefined;
    const { desktop, browser } = session ?? {};
    if (op.effect === 'input' && name !== 'batch') await browser?.listening(deadline);
    const context = {
      deadline,
      screen: screen.number,
      custody: screen.custody,
      in_batch,
      body: witness?.body ?? body,
      output,
      onlooker: witness,
      desktop,
      browser,
    };
    if (witness) await deadline.race(witness.begin(session));
    deadline.check();
    begin?.();
    try {
      // A batch outlives its session, to report which step the loss cost.
      if (!session || name === 'batch') return await handle(input, context);
      return await session.guard(deadline, () => handle(input, context));
    } catch (error) {
      throw acts(op) ? HolmError.from(error).notRetryable() : error;
    } finally {
      if (op.effect === 'page') desktop?.expectDrawing();
      if (name === 'exec' || name === 'shell') for (const each of this.box.screens) each.doubt();
    }
  }

  #screen(number: number): Screen {
    const { screens } = this.box;
    const screen = Number.isInteger(number) ? screens[number] : undefined;
    if (screen) return screen;
    const known = screens.length === 1 ? 'only screen 0' : `screens 0 to ${screens.length - 1}`;
    throw new HolmError('bad_request', `There is no screen ${number}: this box has ${known}.`);
  }
}
