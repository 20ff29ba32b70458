import type { Bell } from '../../shared/bell.ts';
import type { Deadline } from '../../shared/deadline.ts';
import type { Button, Point, Rect, Selection, Size } from '../../shared/ops/screen.ts';
import type { Window } from '../../shared/ops/window-shapes.ts';
import type { Arrange } from '../../shared/ops/windows.ts';
import type { Keysym } from './keys.ts';
import type { Picture, Sprite } from './picture.ts';

/**
 * All that a display server has to offer. Gestures, holds, settling and frames are built on top, so
 * they are the same on every server. Input is queued in order, and `flush` sends it.
 */
export interface Display {
  readonly size: Size;
  /** Aborts when the connection ends. Whatever is pending then rejects with the same reason. */
  readonly lost: AbortSignal;
  readonly pointer: PointerDevice;
  readonly keyboard: KeyboardDevice;
  readonly framebuffer: Framebuffer;
  readonly selections: Selections;
  readonly windows: Windows;
  readonly top_levels: TopLevels;
  /** Resolves once the server has all input so far, and all drawing so far has been reported. */
  flush(): Promise<void>;
  close(): void;
}

export type Direction = 'up' | 'down' | 'left' | 'right';

export interface PointerDevice {
  /** Rings at each move. It is there only if VNC's picture has no pointer, so that a viewer must draw one. */
  readonly moves?: Bell;
  position(): Promise<Point>;
  moveTo(point: Point): void;
  press(button: Button): void;
  release(button: Button): void;
  /** Turns the wheel by one notch. */
  turn(direction: Direction): void;
  image(): Promise<Sprite>;
  /** Lets go of every button, whoever pressed it. */
  reset(): void;
}

export interface KeyboardDevice {
  /** Returns the release. A key that is pressed twice stays down until both presses are released. */
  press(keysym: Keysym, deadline: Deadline): Promise<() => void>;
  /** Types exactly these symbols, whatever the keymap and the lock keys. */
  type(keysyms: readonly Keysym[], deadline: Deadline): Promise<void>;
  /** Lets go of every key, whoever pressed it, and undoes any change to the keymap. */
  reset(): Promise<void>;
}

export interface Framebuffer {
  /** Reports each area that is drawn in, until the returned function is called. */
  onDraw(listener: (area: Rect) => void): () => void;
  /** Whole rows of the screen at one instant, without the pointer. The next read may overwrite them. */
  read(top: number, height: number): Promise<Picture>;
}

export interface Selections {
  /** Empty when the selection holds no text. */
  read(selection: Selection, deadline: Deadline): Promise<string>;
  write(selection: Selection, text: string): Promise<void>;
  /** Reports each time that something is copied. */
  onChange(listener: (selection: Selection) => void): void;
}

/** How input gets to the focused window. */
export interface Windows {
  managed(deadline: Deadline): Promise<void>;
  /** Resolves once the window manager has acted on all input so far: moved the focus, or passed it on. */
  routed(): Promise<void>;
  /** Resolves once the focused window has read all input so far, or has closed. */
  consumed(deadline: Deadline): Promise<void>;
  /** Whether the focused window's program is computing just now. */
  working(): Promise<boolean>;
}

/** An application's window or dialog. Menus, tips and the dock are none. */
export interface TopLevel extends Pick<Window, 'id' | 'title' | 'active' | 'state'> {
  /** All that it answers to. The last is the one to show. */
  classes: string[];
  /** Of its contents, on the screen. */
  area: Rect;
  pid?: number;
  /** The window whose dialog it is. */
  owner?: string;
  /** It keeps its owner from taking input, where the display knows that. */
  modal?: boolean;
  /** It is shown while its application starts. */
  splash?: boolean;
}

/** The window manager's side of windows. Requests resolve when they are sent, and may come to nothing. */
export interface TopLevels {
  /** The frontmost first. */
  list(): Promise<TopLevel[]>;
  /** Reports that the list may have changed, until the returned function is called. */
  onChange(listener: () => void): () => void;
  /** Raises it, from being minimised too. */
  focus(id: string): Promise<void>;
  close(id: string): Promise<void>;
  arrange(window: TopLevel, to: Arrange): Promise<void>;
  /** As a PNG, in the size nearest to 64 pixels. */
  icon(window: TopLevel): Promise<Uint8Array | undefined>;
  /** Resolves once its application has read all that was sent to it so far, or it has closed. */
  consumed(window: TopLevel, deadline: Deadline): Promise<void>;
}
