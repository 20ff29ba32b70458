import type { Deadline } from '../../shared/deadline.ts';
import type { Button, Point, Rect, Selection, Size } from '../../shared/ops/screen.ts';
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
  /** Resolves once the server has all input so far, and all drawing so far has been reported. */
  flush(): Promise<void>;
  close(): void;
}

export type Direction = 'up' | 'down' | 'left' | 'right';

export interface PointerDevice {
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

export interface Windows {
  managed(deadline: Deadline): Promise<void>;
  focused(): Promise<{ classes: string[]; area: Rect } | undefined>;
  /** Reports each change of focus, until the returned function is called. */
  onFocus(listener: () => void): () => void;
  /** Resolves once the window manager has acted on all input so far: moved the focus, or passed it on. */
  routed(): Promise<void>;
  /** Resolves once the focused window has read all input so far, or has closed. */
  consumed(deadline: Deadline): Promise<void>;
  /** Whether the focused window's program is computing just now. */
  working(): Promise<boolean>;
}
