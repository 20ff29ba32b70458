import type { Point, Size } from '../ops/screen.ts';
import type { Window } from '../ops/window-shapes.ts';
import type { Arrange } from '../ops/windows.ts';
import type { Caller } from './page.ts';
import type { CallOptions, Options } from './screen.ts';

/** A window, or its id. */
type Named = string | { id: string };

function idOf(window: Named): string {
  return typeof window === 'string' ? window : window.id;
}

/** The windows of one screen. What changes a window returns it as it ended up. */
export class Windows {
  constructor(private readonly call: Caller) {}

  /** The frontmost first. */
  async list(options?: CallOptions): Promise<Window[]> {
    return (await this.call('list_windows', {}, options)).windows;
  }

  async active(options?: CallOptions): Promise<Window | null> {
    return (await this.call('active_window', {}, options)).active;
  }

  /** Waits for a window by its class, its title or both. A string is a class. */
  waitFor(wanted: string | Options<'wait_window'>): Promise<Window> {
    const { signal, ...input }: Options<'wait_window'> =
      typeof wanted === 'string' ? { class: wanted } : wanted;
    return this.call('wait_window', input, { signal });
  }

  focus(window: Named, options?: CallOptions): Promise<Window> {
    return this.call('focus_window', { window: idOf(window) }, options);
  }

  /** Rejects if the window stays open, as one with unsaved work does. */
  async close(window: Named, options?: CallOptions): Promise<void> {
    await this.call('close_window', { window: idOf(window) }, options);
  }

  move(window: Named, to: Point, options?: CallOptions): Promise<Window> {
    return this.#arrange(window, { how: 'at', to }, options);
  }

  resize(window: Named, { width, height }: Size, options?: CallOptions): Promise<Window> {
    return this.#arrange(window, { how: 'size', width, height }, options);
  }

  maximise(window: Named, options?: CallOptions): Promise<Window> {
    return this.#arrange(window, { how: 'maximise' }, options);
  }

  minimise(window: Named, options?: CallOptions): Promise<Window> {
    return this.#arrange(window, { how: 'minimise' }, options);
  }

  restore(window: Named, options?: CallOptions): Promise<Window> {
    return this.#arrange(window, { how: 'restore' }, options);
  }

  /** A PNG, if the window has an icon. */
  async icon(window: Named, options?: CallOptions): Promise<Uint8Array | undefined> {
    return (await this.call('window_icon', { window: idOf(window) }, options)).png;
  }

  #arrange(window: Named, how: Arrange, options?: CallOptions): Promise<Window> {
    return this.call('arrange_window', { window: idOf(window), how }, options);
  }
}
