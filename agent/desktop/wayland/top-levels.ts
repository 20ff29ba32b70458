import { Deadline } from '../../../shared/deadline.ts';
import { HolmError } from '../../../shared/errors.ts';
import type { Rect, Size } from '../../../shared/ops/screen.ts';
import type { Arrange } from '../../../shared/ops/windows.ts';
import { endsWithin } from '../cap.ts';
import type { Framebuffer, TopLevel, TopLevels } from '../display.ts';
import { untilResting } from '../rest.ts';
import { idOf, numberOf } from '../window-id.ts';
import { installedIcon } from './icon.ts';
import type { Sway, SwayNode, SwayRect } from './sway.ts';
import type { WaylandWindows } from './windows.ts';
import type { XWayland } from './xwayland.ts';

/** sway has no such state. A mark holds it, with the place to go back to, and so it outlives the agent. */
const MAXIMISED = /^_maximised:\d+:(-?\d+):(-?\d+):(\d+):(\d+)$/;
const NUDGE_PX = 32;
const ANSWER_WITHIN_MS = 1000;
const REQUEST_WITHIN_MS = 10_000;

/** The applications' windows. They all float, and the scratchpad holds those that are minimised. */
export class WaylandTopLevels implements TopLevels {
  constructor(
    private readonly sway: Sway,
    private readonly windows: WaylandWindows,
    private readonly xwayland: XWayland,
    private readonly framebuffer: Framebuffer,
  ) {}

  async list(): Promise<TopLevel[]> {
    const { shown, hidden, room } = await this.sway.survey();
    const all = [...hidden, ...shown].reverse();
    return all.map((node) => {
      const { class: kind, instance } = node.window_properties ?? {};
      const marks = {
        minimised: hidden.includes(node),
        fullscreen: Boolean(node.fullscreen_mode),
        maximised: isMaximised(node, room),
      };
      const owner = ownerOf(node, all);
      return {
        id: idOf(node.id, node.pid),
        title: node.name ?? '',
        classes: [node.app_id, instance, kind].flatMap((name) => name || []),
        area: areaOf(node),
        active: node.focused && !marks.minimised,
        state: (['minimised', 'fullscreen', 'maximised'] as const).find((state) => marks[state]) ?? 'normal',
        pid: node.pid,
        owner: owner && idOf(owner.id, owner.pid),
      };
    });
  }

  /** sway has no event for a window that moves or changes its size, but the screen shows it. */
  onChange(listener: () => void): () => void {
    const stops = [this.sway.onEvent(() => listener()), this.framebuffer.onDraw(() => listener())];
    return () => {
      for (const stop of stops) stop();
    };
  }

  focus(id: string): Promise<void> {
    return this.sway.command(numberOf(id), 'focus');
  }

  close(id: string): Promise<void> {
    return this.sway.command(numberOf(id), 'kill');
  }

  async arrange({ id, state }: TopLevel, to: Arrange): Promise<void> {
    const command = (...commands: string[]): Promise<void> => this.sway.command(numberOf(id), ...commands);
    if (to.how === 'minimise') return command('move scratchpad');
    if (to.how === 'size' || to.how === 'maximise') requireResizable(await this.windows.find(numberOf(id)));
    if (state === 'minimised') await this.focus(id);
    // It comes back as it was, maximised or not.
    if (state === 'minimised' && to.how === 'restore') return;
    await command('fullscreen disable');
    const { shown, room } = await this.sway.survey();
    const node = shown.find((each) => each.id === numberOf(id));
    if (!node) return;
    const maximised = isMaximised(node, room);
    if (to.how === 'maximise' && maximised) return;
    const mark = node.marks.find((each) => MAXIMISED.test(each));
    if (mark) await command(`unmark ${mark}`);
    const area = mark && maximised ? savedIn(mark) : areaOf(node);
    if (to.how === 'maximise') {
      const { at, width, height } = area;
      await command(`mark --add _maximised:${[node.id, at.x, at.y, width, height].join(':')}`);
      // Its contents span the screen, with the borders beyond it.
      const border = node.window_rect.x;
      return this.#reframe(node, { ...room, x: room.x - border, width: room.width + 2 * border });
    }
    const size = to.how === 'size' ? to : area;
    const wanted = { at: to.how === 'at' ? to.to : area.at, width: size.width, height: size.height };
    if (to.how === 'size') await this.#nudge(node, wanted);
    await this.#reframe(node, frameAround(node, wanted));
  }

  async icon({ id }: TopLevel): Promise<Uint8Array | undefined> {
    const node = await this.windows.find(numberOf(id));
    if (!node?.window) return node && installedIcon(node.app_id ?? '');
    using deadline = new Deadline(REQUEST_WITHIN_MS, 'Reading the icon');
    const { top_levels } = await this.xwayland.connect(deadline);
    return top_levels.icon({ id: idOf(node.window) });
  }

  consumed({ id }: TopLevel, deadline: Deadline): Promise<void> {
    return this.windows.consumed(deadline, numberOf(id));
  }

  /**
   * sway reports the size that it asked for, until the window changes its own. One that is at its least size
   * would not, so it is sent the other way first.
   */
  async #nudge(node: SwayNode, wanted: Size): Promise<void> {
    const area = areaOf(node);
    const away = (now: number, goal: number): number =>
      Math.max(1, now + (goal > now ? -NUDGE_PX : NUDGE_PX));
    const nudged = {
      ...area,
      width: away(area.width, wanted.width),
      height: away(area.height, wanted.height),
    };
    await this.#reframe(node, frameAround(node, nudged));
  }

  /** Waits for the window's own answer, which comes with its next frame. */
  async #reframe({ id }: SwayNode, { x, y, width, height }: SwayRect): Promise<void> {
    await this.sway.command(
      id,
      `resize set ${width} px ${height} px`,
      `move absolute position ${x} px ${y} px`,
    );
    using deadline = new Deadline(REQUEST_WITHIN_MS, 'Arranging the window');
    const window = {
      consumed: (cap: Deadline) => this.windows.consumed(cap, id),
      working: () => this.windows.working(id),
    };
    await endsWithin(ANSWER_WITHIN_MS, deadline, (cap) => untilResting(window, cap));
  }
}

function areaOf({ rect, window_rect }: SwayNode): Rect {
  const { x: border, width, height } = window_rect;
  // It is measured from the bottom, because the `rect` of a minimised window takes in its title bar.
  return { at: { x: rect.x + border, y: rect.y + rect.height - border - height }, width, height };
}

/** sway places and sizes a window with its borders and its title bar. */
function frameAround(node: SwayNode, { at, width, height }: Rect): SwayRect {
  const { rect, window_rect, deco_rect } = node;
  return {
    x: at.x - window_rect.x,
    y: at.y - window_rect.y - deco_rect.height,
    width: width + rect.width - window_rect.width,
    height: height + rect.height - window_rect.height + deco_rect.height,
  };
}

/** One that a person has dragged away no longer is. */
function isMaximised(node: SwayNode, room: SwayRect): boolean {
  const area = areaOf(node);
  const [x, y] = [area.at.x, frameAround(node, area).y];
  return node.marks.some((mark) => MAXIMISED.test(mark)) && x === room.x && y === room.y;
}

function savedIn(mark: string): Rect {
  const [x = 0, y = 0, width = 0, height = 0] = MAXIMISED.exec(mark)?.slice(1).map(Number) ?? [];
  return { at: { x, y }, width, height };
}

/** Whether it is a dialog or has a fixed size, which sway does not tell apart. Its configuration makes all others sticky. */
function isSetApart({ sticky }: SwayNode): boolean {
  return !sticky;
}

function ownerOf(node: SwayNode, all: SwayNode[]): SwayNode | undefined {
  if (node.window)
    return all.find(({ window }) => window && window === node.window_properties?.transient_for);
  const older = all.filter(({ id, pid }) => pid === node.pid && id < node.id);
  return isSetApart(node) ? older[0] : undefined;
}

function requireResizable(node: SwayNode | undefined): void {
  if (!node || !isSetApart(node)) return;
  throw new HolmError(
    'unsupported',
    'On Wayland, a dialog or a window of fixed size cannot be resized, because sway would not say whether it obeyed.',
  );
}
