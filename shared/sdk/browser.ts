import { HolmError } from '../errors.ts';
import type { Download, Tab } from '../ops/page-shapes.ts';
import type { Output } from '../ops/table.ts';
import type { Files } from './files.ts';
import { Logins } from './logins.ts';
import { type Caller, Page } from './page.ts';
import type { CallOptions, Options } from './screen.ts';

/** A page, with what opening it led to: its status, alerts and downloads. */
export type OpenedPage = Page & { opened: Output<'open_url'> };

type OpenOptions = Options<'open_url', 'url' | 'tab'>;

/** The Chromium of one screen. */
export class Browser extends Logins {
  constructor(
    caller: Caller,
    private readonly files: Files,
  ) {
    super(caller);
  }

  /** Opens an address in a new tab, in front, and resolves once it has loaded. */
  async open(url: string, { signal, ...input }: OpenOptions = {}): Promise<OpenedPage> {
    const opened = await this.caller('open_url', { url, ...input }, { signal });
    return Object.assign(this.page(opened.tab.id), { opened });
  }

  /** The page of the tab with this id or label. */
  page(tab: string): Page {
    return new Page(this.caller, this.files, tab);
  }

  /** The page that is in front now. */
  async frontPage(options?: CallOptions): Promise<Page> {
    const front = (await this.tabs(options)).find(({ visible }) => visible);
    if (!front) throw new HolmError('not_found', 'No tab is open. Open an address first.');
    return this.page(front.id);
  }

  async tabs(options?: CallOptions): Promise<Tab[]> {
    return (await this.caller('list_tabs', {}, options)).tabs;
  }

  async downloads(options?: CallOptions): Promise<Download[]> {
    return (await this.caller('list_downloads', {}, options)).downloads;
  }

  /** Resolves once it is complete. With `save_as`, it is also copied to that path of this machine. */
  async waitForDownload({
    signal,
    save_as,
    ...input
  }: Options<'wait_download'> & { save_as?: string } = {}): Promise<Download> {
    const download = await this.caller('wait_download', input, { signal });
    if (save_as !== undefined) await this.files.download(download.path ?? '', save_as, { signal });
    return download;
  }

  /** Tabs with cookies and storage of their own, for a second login in one box. */
  async createGroup(options?: CallOptions): Promise<Group> {
    const { group } = await this.caller('create_group', {}, options);
    return new Group(this, this.caller, group);
  }

  /** Sends any DevTools command to the browser itself. */
  async cdp<Result = unknown>(method: string, params: object = {}, options?: CallOptions): Promise<Result> {
    return JSON.parse(
      (await this.caller('cdp_call', { method, params_json: JSON.stringify(params) }, options)).json,
    );
  }
}

export class Group extends Logins implements AsyncDisposable {
  constructor(
    private readonly browser: Browser,
    caller: Caller,
    readonly id: string,
  ) {
    super(caller, id);
  }

  open(url: string, options?: Omit<OpenOptions, 'target' | 'group'>): Promise<OpenedPage> {
    return this.browser.open(url, { ...options, group: this.id });
  }

  /** Closes its tabs, and forgets its data. */
  async close(options?: CallOptions): Promise<void> {
    await this.caller('close_group', { group: this.id }, options);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
