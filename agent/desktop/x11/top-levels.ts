import x11 from 'x11';
import type { Deadline } from '../../../shared/deadline.ts';
import type { Point } from '../../../shared/ops/screen.ts';
import type { Arrange } from '../../../shared/ops/windows.ts';
import type { TopLevel, TopLevels } from '../display.ts';
import type { Picture } from '../picture.ts';
import { encodeIcon } from '../png.ts';
import { idOf, numberOf } from '../window-id.ts';
import { type Connection, NONE, unlessGone } from './connection.ts';
import type { X11Windows } from './windows.ts';

const { PropertyChange, SubstructureNotify, SubstructureRedirect } = x11.eventMask;
/** Says that a request comes from a tool, which a window manager obeys without question. */
const PAGER = 2;
/** Whose corner a position means, and where among its hints a window says so. */
const GRAVITY = { frame: 1, contents: 10, hint: 17 };
const GIVEN = { place: 0x300, size: 0xc00 };
const ICONIC = 3;
const ICON_PX = 64;
const ICON_WORDS = 1024 * 1024;

/** The applications' windows, by the conventions of EWMH. */
export class X11TopLevels implements TopLevels {
  constructor(
    private readonly x: Connection,
    private readonly windows: X11Windows,
  ) {}

  async list(): Promise<TopLevel[]> {
    const { x } = this;
    const [stack, [active]] = await Promise.all([
      x.numbers(x.root, x.atoms._NET_CLIENT_LIST_STACKING),
      x.numbers(x.root, x.atoms._NET_ACTIVE_WINDOW),
    ]);
    const described = stack.reverse().map((window) => unlessGone(() => this.#describe(window, active)));
    return (await Promise.all(described)).filter((window) => window !== undefined);
  }

  onChange(listener: () => void): () => void {
    const { atoms } = this.x;
    const telling = [
      atoms._NET_CLIENT_LIST_STACKING,
      atoms._NET_ACTIVE_WINDOW,
      atoms._NET_WM_STATE,
      atoms._NET_WM_NAME,
      atoms.WM_NAME,
      atoms.WM_CLASS,
    ];
    return this.x.onEvent((event) => {
      // The agent's own windows are one pixel wide.
      const moved = event.name === 'ConfigureNotify' && event.width > 1;
      if (moved || (event.name === 'PropertyNotify' && telling.includes(event.atom))) listener();
    });
  }

  async focus(id: string): Promise<void> {
    this.#request(id, this.x.atoms._NET_ACTIVE_WINDOW, [PAGER]);
  }

  async close(id: string): Promise<void> {
    this.#request(id, this.x.atoms._NET_CLOSE_WINDOW, [0, PAGER]);
  }

  async arrange({ id, state }: TopLevel, to: Arrange): Promise<void> {
    const { atoms } = this.x;
    if (to.how === 'minimise') return this.#request(id, atoms.WM_CHANGE_STATE, [ICONIC]);
    if (state === 'minimised') await this.focus(id);
    // It comes back as it was, maximised or not.
    if (state === 'minimised' && to.how === 'restore') return;
    const both_ways = [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT];
    this.#request(id, atoms._NET_WM_STATE, [0, atoms._NET_WM_STATE_FULLSCREEN, NONE, PAGER]);
    this.#request(id, atoms._NET_WM_STATE, [Number(to.how === 'maximise'), ...both_ways, PAGER]);
    if (to.how === 'size')
      this.#request(id, atoms._NET_MOVERESIZE_WINDOW, [
        GIVEN.size | (PAGER << 12),
        0,
        0,
        to.width,
        to.height,
      ]);
    if (to.how === 'at') await this.#move(id, to.to);
  }

  async icon({ id }: Pick<TopLevel, 'id'>): Promise<Uint8Array | undefined> {
    const icons = await this.#icons(id);
    const [nearest] = icons.sort((a, b) => Math.abs(a.width - ICON_PX) - Math.abs(b.width - ICON_PX));
    return nearest && encodeIcon(nearest);
  }

  /** In each size that it has. Their pixels are 0xAARRGGBB. */
  async #icons(id: string): Promise<Picture[]> {
    const { x } = this;
    const words = (await unlessGone(() => x.numbers(numberOf(id), x.atoms._NET_WM_ICON, ICON_WORDS))) ?? [];
    const icons: Picture[] = [];
    for (let at = 0; ; ) {
      const [width = 0, height = 0] = words.slice(at, at + 2);
      const end = at + 2 + width * height;
      if (width * height === 0 || end > words.length) return icons;
      icons.push({ width, height, pixels: Uint32Array.from(words.slice(at + 2, end)) });
      at = end;
    }
  }

  consumed({ id }: TopLevel, deadline: Deadline): Promise<void> {
    return this.windows.consumed(deadline, numberOf(id));
  }

  /** Openbox takes a gravity with the request, but later moves the window by the difference from its own. */
  async #move(id: string, to: Point): Promise<void> {
    const { x } = this;
    // The frame's sides change when a window stops being maximised.
    await this.windows.routed();
    const read = (name: number): Promise<number[]> =>
      unlessGone(() => x.numbers(numberOf(id), name)).then((numbers = []) => numbers);
    const [hints, sides] = await Promise.all([
      read(x.atoms.WM_NORMAL_HINTS),
      read(x.atoms._NET_FRAME_EXTENTS),
    ]);
    const is_static = hints[GRAVITY.hint] === GRAVITY.contents;
    const [left = 0, , top = 0] = is_static ? [] : sides;
    const flags = (is_static ? GRAVITY.contents : GRAVITY.frame) | GIVEN.place | (PAGER << 12);
    this.#request(id, x.atoms._NET_MOVERESIZE_WINDOW, [flags, (to.x - left) >>> 0, (to.y - top) >>> 0]);
  }

  #request(id: string, type: number, data: number[]): void {
    const { client, root } = this.x;
    client.SendClientMessage(root, numberOf(id), type, 32, data, SubstructureNotify | SubstructureRedirect);
  }

  /** Undefined for the dock and its like. */
  async #describe(window: number, active: number | undefined): Promise<TopLevel | undefined> {
    const { x } = this;
    const { atoms } = x;
    x.watch(window, PropertyChange);
    const [types, states, [owner], name, old_name, classes, size, place, pid] = await Promise.all([
      x.numbers(window, atoms._NET_WM_WINDOW_TYPE),
      x.numbers(window, atoms._NET_WM_STATE),
      x.numbers(window, atoms.WM_TRANSIENT_FOR),
      x.property(window, atoms._NET_WM_NAME),
      x.property(window, atoms.WM_NAME),
      x.property(window, atoms.WM_CLASS),
      x.ask<{ width: number; height: number }>((reply) => x.client.GetGeometry(window, reply)),
      x.ask<{ destX: number; destY: number }>((reply) =>
        x.client.TranslateCoordinates(window, x.root, 0, 0, reply),
      ),
      this.windows.pidOf(window),
    ]);
    if (types.includes(atoms._NET_WM_WINDOW_TYPE_DOCK) || types.includes(atoms._NET_WM_WINDOW_TYPE_DESKTOP))
      return undefined;
    const has = (...wanted: number[]): boolean => wanted.every((state) => states.includes(state));
    const marks = {
      minimised: has(atoms._NET_WM_STATE_HIDDEN),
      fullscreen: has(atoms._NET_WM_STATE_FULLSCREEN),
      maximised: has(atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT),
    };
    return {
      id: idOf(window, pid),
      title: name.type === NONE ? old_name.data.toString('latin1') : name.data.toString(),
      classes: classes.data.toString('latin1').split('\0').filter(Boolean),
      area: { at: { x: place.destX, y: place.destY }, width: size.width, height: size.height },
      active: window === active,
      state: (['minimised', 'fullscreen', 'maximised'] as const).find((state) => marks[state]) ?? 'normal',
      pid,
      owner: owner ? idOf(owner, pid) : undefined,
      modal: has(atoms._NET_WM_STATE_MODAL),
      splash: types.includes(atoms._NET_WM_WINDOW_TYPE_SPLASH),
    };
  }
}
