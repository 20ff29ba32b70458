import { HolmError } from '../errors.ts';
import type { ElementResult, Tab } from '../ops/page-shapes.ts';
import type { Input, OpName, Output } from '../ops/table.ts';
import type { Files } from './files.ts';
import type { CallOptions, Options } from './screen.ts';

/** Calls an operation on one screen of one box. */
export type Caller = <Name extends OpName>(
  op: Name,
  input: Input<Name>,
  options?: CallOptions,
) => Promise<Output<Name>>;

type On<Name extends OpName, Given extends string = never> = Options<Name, Given | 'tab'>;

/**
 * A tab's page. A query is a reference from a snapshot such as `@e12`, text, a name, an id, a placeholder or
 * a CSS selector. An action that did not do what was asked rejects, and says why.
 */
export class Page {
  constructor(
    private readonly caller: Caller,
    private readonly files: Files,
    /** The tab's id, or its label. */
    readonly id: string,
  ) {}

  /** Loads an address in this tab. */
  navigate(url: string, options?: CallOptions): Promise<Output<'open_url'>> {
    return this.#call('open_url', { url, ...options });
  }

  back(options?: On<'history', 'go'>): Promise<ElementResult> {
    return this.#call('history', { go: 'back', ...options });
  }

  forward(options?: On<'history', 'go'>): Promise<ElementResult> {
    return this.#call('history', { go: 'forward', ...options });
  }

  reload(options?: On<'history', 'go'>): Promise<ElementResult> {
    return this.#call('history', { go: 'reload', ...options });
  }

  async bringToFront(options: CallOptions = {}): Promise<void> {
    await this.#call('focus_tab', options);
  }

  /** Its title, address and label now. Undefined once it has closed. */
  async info(options?: CallOptions): Promise<Tab | undefined> {
    const { tabs } = await this.caller('list_tabs', {}, options);
    return tabs.find(({ id, label }) => id === this.id || label === this.id);
  }

  /** Whether it is the front tab. */
  async visible(options?: CallOptions): Promise<boolean> {
    return (await this.info(options))?.visible ?? false;
  }

  async close(options: CallOptions = {}): Promise<void> {
    await this.#call('close_tab', options);
  }

  read(options: On<'read_page'> = {}): Promise<Output<'read_page'>> {
    return this.#call('read_page', options);
  }

  snapshot(options: On<'snapshot'> = {}): Promise<Output<'snapshot'>> {
    return this.#call('snapshot', options);
  }

  /** The query may be empty beside a `role`. */
  find(query: string, options?: On<'find', 'query'>): Promise<Output<'find'>> {
    return this.#call('find', { query, ...options });
  }

  /** The value of a script, as JSON carries it. One that is over the limit rejects: see `evaluateToJson`. */
  async evaluate<Value = unknown>(
    expression: string,
    options?: On<'evaluate', 'expression'>,
  ): Promise<Value> {
    const { json, truncated, total_chars } = await this.evaluateToJson(expression, options);
    if (!truncated) return JSON.parse(json);
    throw new HolmError(
      'failed',
      `The script ran, but its value is ${total_chars} characters of JSON. Return less of it.`,
    );
  }

  evaluateToJson(expression: string, options?: On<'evaluate', 'expression'>): Promise<Output<'evaluate'>> {
    return this.#call('evaluate', { expression, ...options });
  }

  console(options: On<'console'> = {}): Promise<Output<'console'>> {
    return this.#call('console', options);
  }

  network(options: On<'network'> = {}): Promise<Output<'network'>> {
    return this.#call('network', options);
  }

  /** One request of the network log, with its headers and its response's body. */
  request(id: number, options?: On<'network_request', 'id'>): Promise<Output<'network_request'>> {
    return this.#call('network_request', { id, ...options });
  }

  screenshot(options: On<'page_screenshot'> = {}): Promise<Output<'page_screenshot'>> {
    return this.#call('page_screenshot', options);
  }

  pdf(options: On<'page_pdf'> = {}): Promise<Output<'page_pdf'>> {
    return this.#call('page_pdf', options);
  }

  click(query: string, options?: On<'click_element', 'query'>): Promise<ElementResult> {
    return this.#call('click_element', { query, ...options });
  }

  hover(query: string, options?: On<'hover', 'query'>): Promise<ElementResult> {
    return this.#call('hover', { query, ...options });
  }

  drag(from: string, to: string, options?: On<'drag_element', 'from' | 'to'>): Promise<ElementResult> {
    return this.#call('drag_element', { from, to, ...options });
  }

  fill(query: string, text: string, options?: On<'fill', 'query' | 'text'>): Promise<ElementResult> {
    return this.#call('fill', { query, text, ...options });
  }

  focus(query: string, options?: On<'focus', 'query'>): Promise<ElementResult> {
    return this.#call('focus', { query, ...options });
  }

  check(query: string, options?: On<'check', 'query' | 'on'>): Promise<ElementResult> {
    return this.#call('check', { query, on: true, ...options });
  }

  uncheck(query: string, options?: On<'check', 'query' | 'on'>): Promise<ElementResult> {
    return this.#call('check', { query, on: false, ...options });
  }

  /** These options, by text or value, become the whole selection. */
  select(
    query: string,
    chosen: string | string[],
    options?: On<'list_options', 'query'>,
  ): Promise<ElementResult> {
    return this.#call('choose', { query, options: [chosen].flat(), ...options });
  }

  /** With none named, all. */
  deselect(
    query: string,
    dropped: string | string[] = [],
    options?: On<'list_options', 'query'>,
  ): Promise<ElementResult> {
    return this.#call('choose', { query, options: [dropped].flat(), drop: true, ...options });
  }

  options(query: string, options?: On<'list_options', 'query'>): Promise<ElementResult> {
    return this.#call('list_options', { query, ...options });
  }

  /** The paths are in the box. With `local`, they are this machine's, and the files are copied in first. */
  async upload(
    query: string,
    given: string | string[],
    { local, ...options }: On<'upload', 'query' | 'paths'> & { local?: boolean } = {},
  ): Promise<ElementResult> {
    const paths = local ? await this.files.stage([given].flat(), options) : [given].flat();
    return this.#call('upload', { query, paths, ...options });
  }

  highlight(query: string, options?: On<'highlight', 'query'>): Promise<ElementResult> {
    return this.#call('highlight', { query, ...options });
  }

  /** By pixels, or to an end. With only a query, until that element is in view. */
  scroll(options: On<'scroll_page'>): Promise<ElementResult> {
    return this.#call('scroll_page', options);
  }

  /** Rejects with `timeout`, naming what it was still waiting for. */
  waitFor(what: string | On<'wait_for'>, options?: On<'wait_for', 'query'>): Promise<ElementResult> {
    return this.#call('wait_for', { ...(typeof what === 'string' ? { query: what } : what), ...options });
  }

  acceptDialog(text?: string, options?: CallOptions): Promise<ElementResult> {
    return this.#call('dialog', { accept: true, text, ...options });
  }

  dismissDialog(options?: CallOptions): Promise<ElementResult> {
    return this.#call('dialog', { accept: false, ...options });
  }

  /** Sends any DevTools command to this tab. */
  async cdp<Result = unknown>(method: string, params: object = {}, options?: CallOptions): Promise<Result> {
    return JSON.parse(
      (await this.#call('cdp_call', { method, params_json: JSON.stringify(params), ...options })).json,
    );
  }

  #call<Name extends OpName>(op: Name, { signal, ...input }: On<Name>): Promise<Output<Name>> {
    return this.caller(op, { ...input, tab: this.id } as unknown as Input<Name>, { signal });
  }
}
