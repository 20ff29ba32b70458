import { type Transport, textTo } from '../call.ts';
import type { Window } from '../ops/window-shapes.ts';
import type { CallOptions } from './screen.ts';

/** The apps of a box, which open on one of its screens. */
export class Apps {
  constructor(
    private readonly transport: Transport,
    private readonly box: string,
    private readonly screen: number,
  ) {}

  /** The names of those that it can open now. */
  async list({ signal }: CallOptions = {}): Promise<string[]> {
    return (await this.transport.invoke({ op: 'list_apps', input: {}, box: this.box, signal })).apps;
  }

  /** Resolves with the app's window, once that is drawn, still and has the keys. */
  open(app: string, args: string[] = [], { signal }: CallOptions = {}): Promise<Window> {
    const { box, screen } = this;
    return this.transport.invoke({ op: 'open_app', input: { app, args }, box, screen, signal });
  }

  /** `progress` takes apt's output. */
  async install(
    apps: string[],
    { signal, progress }: CallOptions & { progress?: (text: string) => void } = {},
  ): Promise<void> {
    const output = progress && textTo(progress);
    await this.transport.invoke({ op: 'install_apps', input: { apps }, box: this.box, output, signal });
  }
}
