import type { Output } from '../ops/table.ts';
import type { Widget, WidgetQuery } from '../ops/widgets.ts';
import type { Caller } from './page.ts';
import type { CallOptions, Options } from './screen.ts';

/** A name, a label or an id; a query that narrows one down; or a widget that was found. */
type Sought = string | WidgetQuery | Widget;

function queryOf(sought: Sought): WidgetQuery {
  if (typeof sought === 'string') return { query: sought };
  return 'id' in sought ? { query: sought.id } : sought;
}

/** The widgets of one screen's native applications. What acts on one returns it as it ended up. */
export class Widgets {
  constructor(private readonly call: Caller) {}

  tree({ signal, ...input }: Options<'widget_tree'> = {}): Promise<Output<'widget_tree'>> {
    return this.call('widget_tree', input, { signal });
  }

  /** The best match first. */
  find(
    sought: Sought,
    { signal, limit }: Options<'find_widgets', 'node'> = {},
  ): Promise<Output<'find_widgets'>> {
    return this.call('find_widgets', { node: queryOf(sought), limit }, { signal });
  }

  async press(sought: Sought, { signal, action }: Options<'press_widget', 'node'> = {}): Promise<Widget> {
    return (await this.call('press_widget', { node: queryOf(sought), action }, { signal })).node;
  }

  async fill(sought: Sought, value: string, options?: CallOptions): Promise<Widget> {
    return (await this.call('fill_widget', { node: queryOf(sought), value }, options)).node;
  }

  async focus(sought: Sought, options?: CallOptions): Promise<Widget> {
    return (await this.call('focus_widget', { node: queryOf(sought) }, options)).node;
  }
}
