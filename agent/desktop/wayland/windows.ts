import type { Deadline } from '../../../shared/deadline.ts';
import { isChromium } from '../../chromium-based.ts';
import type { Windows } from '../display.ts';
import { untilIdle } from '../idle.ts';
import { isWorking } from '../working.ts';
import type { Sway, SwayNode } from './sway.ts';
import type { Wire } from './wire.ts';
import type { XWayland } from './xwayland.ts';

/** The bindings of alt+tab and alt+shift+tab, and where their window is among those that show, the hindmost first. */
const STEPS: Partial<Record<string, number>> = { 'nop next': -2, 'nop previous': 0 };

/** The focused window. Only the compositor may ping a Wayland program, so the kernel is asked instead. */
export class WaylandWindows implements Windows {
  #switching: Promise<void> | undefined;

  constructor(
    private readonly wire: Wire,
    private readonly sway: Sway,
    private readonly xwayland: XWayland,
  ) {
    sway.onEvent(({ binding }) => {
      const step = STEPS[binding?.command ?? ''];
      if (step !== undefined) this.#switching = this.#switchTo(step).catch(() => {});
    });
  }

  /** The compositor is the window manager. */
  managed(deadline: Deadline): Promise<void> {
    return deadline.race(this.routed());
  }

  async routed(): Promise<void> {
    await this.wire.flush();
    await this.sway.flush();
    await this.#switching;
  }

  /** `id` is another window's than the focused one's. */
  async consumed(deadline: Deadline, id?: number): Promise<void> {
    const node = await deadline.race(this.find(id));
    if (node?.window) {
      const { x, windows } = await this.xwayland.connect(deadline);
      // XWayland may answer one request before it reads the input that was waiting beside it.
      await deadline.race(x.flush());
      await windows.consumed(deadline, node.window);
    } else if (node?.pid) await untilIdle(node.pid, () => this.wire.flush(), deadline);
  }

  async working(id?: number): Promise<boolean> {
    const pid = (await this.find(id))?.pid;
    return pid ? isWorking(pid) : false;
  }

  /** Whether the focused window is Chromium's on Wayland itself. An Electron application's is. */
  async isChromium(): Promise<boolean> {
    const node = await this.find();
    return node !== undefined && !node.window && isChromium(`/proc/${node.pid}/exe`);
  }

  /** The window with this id, or else the one that has the focus after all input so far. */
  async find(id?: number): Promise<SwayNode | undefined> {
    await this.routed();
    const { shown, hidden } = await this.sway.survey();
    return [...shown, ...hidden].find((node) => (id === undefined ? node.focused : node.id === id));
  }

  async #switchTo(place: number): Promise<void> {
    const window = (await this.sway.survey()).shown.at(place);
    if (window) await this.sway.command(window.id, 'focus');
  }
}
