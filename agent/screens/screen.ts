import type { Boot } from '../../shared/boot.ts';
import { Deadline, within } from '../../shared/deadline.ts';
import { HolmError, messageOf } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { log } from '../../shared/log.ts';
import { Browser } from '../browser/browser.ts';
import { Luggage } from '../copying/luggage.ts';
import { packTabs } from '../copying/pack.ts';
import type { Desktop } from '../desktop/desktop.ts';
import { Lock } from '../lock.ts';
import { Recorder } from '../recording/recorder.ts';
import { Custody } from '../takeover/custody.ts';
import { dropSandboxIfRefused, findBrowser, startBrowser } from './browser-program.ts';
import type { Program } from './program.ts';
import { Restarts } from './restarts.ts';
import { Session } from './session.ts';
import { Stage } from './stage.ts';

const START_WITHIN_MS = 100_000;
const START_ATTEMPTS = 3;
/** The time that a browser gets to write its profile: before the next starts, and before the box ends. */
const EXIT_WITHIN_MS = 3000;
const LAST_EXIT_WITHIN_MS = 8000;
const LIST_TABS_WITHIN_MS = 1000;

/** Keeps one screen running, and hands calls its current session. */
export class Screen {
  readonly lock: Lock;
  readonly custody: Custody;
  readonly recorder: Recorder;
  readonly luggage: Luggage;
  readonly #restarts = new Restarts();
  readonly #closing = new AbortController();
  /** The session that works or is on its way. Absent when there is none, until a call asks for one. */
  #session: Promise<Session> | undefined;
  #stage: Stage | undefined;
  #program: Program | undefined;
  #browser: Browser | undefined;
  #doubted = false;
  #probe: Promise<void> | undefined;

  constructor(
    readonly number: number,
    private readonly boot: Boot,
  ) {
    this.lock = new Lock(`screen ${number}`, LIMITS.screen_queue_ms);
    this.custody = new Custody(number);
    this.recorder = new Recorder(number, boot.features.includes('audio'), this.custody);
    this.luggage = new Luggage(number, boot.id);
  }

  /** Brings the screen up, unless that is under way. */
  start(): Promise<Session> {
    if (this.#session) return this.#session;
    this.#session = this.#bringUp();
    this.#session.then(
      (session) => {
        if (session.lost.aborted) this.#recover(session);
        else session.lost.addEventListener('abort', () => this.#recover(session));
      },
      (error) => {
        if (!this.#closing.signal.aborted) log(messageOf(error));
        this.#session = undefined;
      },
    );
    return this.#session;
  }

  /** Waits until the screen works. */
  async session(deadline: Deadline): Promise<Session> {
    this.#restarts.forget();
    deadline.obstacle = `screen ${this.number} is still starting`;
    for (;;) {
      const session = await deadline.race(this.start());
      if (this.#doubted) this.#probe = session.probe();
      this.#doubted = false;
      await this.#probe;
      if (!session.holds()) continue;
      deadline.obstacle = undefined;
      return session;
    }
  }

  /** A command has run, and may have told a program to exit. The next call makes sure. */
  doubt(): void {
    this.#doubted = true;
    // The limit is for crashes, and not for a user who kills the browser over and over.
    this.#restarts.forget();
  }

  /** For letting go of presses, which must not wait for a browser. Without a display, nothing is pressed. */
  get desktop(): Desktop | undefined {
    return this.#stage?.alive ? this.#stage.desktop : undefined;
  }

  async restartDock(): Promise<void> {
    await this.#stage?.restartDock();
  }

  /** Ends the browser and a recording cleanly, and starts nothing more. The rest ends with the box. */
  async close(cause: HolmError): Promise<void> {
    this.#closing.abort(cause);
    const program = this.#program ?? findBrowser(this.number);
    await this.#noteTabs().catch((error) => log('a copy of this box will have no tabs', error));
    if (this.#browser) this.#browser.quit();
    else void program?.kill('SIGTERM');
    await Promise.all([
      program?.endWithin(LAST_EXIT_WITHIN_MS),
      within(LAST_EXIT_WITHIN_MS, this.recorder.close()),
    ]);
  }

  /** For a copy of the stopped box. The browser writes its logins itself as it closes. */
  async #noteTabs(): Promise<void> {
    this.luggage.discard();
    if (!this.#browser || this.custody.isPrivate) return;
    const tabs = await within(LIST_TABS_WITHIN_MS, packTabs(this.#browser));
    if (tabs) this.luggage.keep({ tabs: tabs.filter(({ group }) => group === undefined), logins: [] });
  }

  #recover({ lost }: Session): void {
    this.#session = undefined;
    if (this.#closing.signal.aborted) return;
    log(messageOf(lost.reason));
    if (this.#restarts.allow()) void this.start();
    else log(`screen ${this.number} keeps crashing, and is left alone until the next call`);
  }

  async #bringUp(): Promise<Session> {
    for (let attempt = 1; ; attempt++) {
      using deadline = new Deadline(START_WITHIN_MS, `Starting screen ${this.number}`, this.#closing.signal);
      try {
        deadline.check();
        return await this.#attempt(deadline);
      } catch (error) {
        deadline.check();
        const failure = HolmError.from(error);
        // This ends whatever the attempt was still waiting for.
        deadline.abort(failure);
        if (this.#program) dropSandboxIfRefused(this.#program);
        if (attempt < START_ATTEMPTS) continue;
        throw new HolmError(
          'screen_unavailable',
          `Screen ${this.number} failed to start ${attempt} times. ${failure.message} Commands and files still work, and the next screen call tries again.`,
        );
      }
    }
  }

  async #attempt(deadline: Deadline): Promise<Session> {
    this.#browser?.disconnect();
    this.#browser = undefined;
    await this.#program?.endWithin(EXIT_WITHIN_MS);
    this.#program = undefined;
    if (!this.#stage?.alive) {
      await this.#stage?.close();
      this.#stage = await Stage.open(this.number, this.boot, deadline);
    }
    const stage = this.#stage;

    const found = findBrowser(this.number);
    const program = found ?? (await startBrowser(this.number));
    this.#program = program;
    const browser = await program.until(
      Browser.connect(this.number, this.custody, () => stage.desktop.focusedWindow(), deadline),
    );
    this.#browser = browser;
    // One that was found is as its user left it, which may be with no window at all.
    if (!found) await program.until(this.#drawn(stage, browser, deadline));
    return new Session(stage, program, browser);
  }

  async #drawn(stage: Stage, browser: Browser, deadline: Deadline): Promise<void> {
    await stage.desktop.waitForWindow('chromium', deadline);
    // sway takes no notice of a program that asks to start maximised.
    const [window] = await deadline.race(stage.desktop.top_levels.list());
    if (this.boot.server === 'wayland' && window?.state === 'normal')
      await deadline.race(stage.desktop.top_levels.arrange(window, { how: 'maximise' }));
    await browser.drawn(deadline);
    await stage.rest(deadline);
    // The window that a screen starts with is no news.
    await deadline.race(stage.desktop.roster.news());
  }
}
