import type { Protocol } from 'devtools-protocol';
import type { Channel } from '../cdp.ts';
import type { Page } from '../page.ts';

/** While this lasts, a page that asks for a file opens no window, which would block the tab. */
export class FileChooser implements Disposable {
  opened: Protocol.Page.FileChooserOpenedEvent | undefined;
  readonly #listening: [Channel, Disposable][];

  constructor({ tab, browser }: Page) {
    this.#listening = tab.channels.map((channel) => {
      channel.tell('Page.setInterceptFileChooserDialog', { enabled: true });
      const listener = channel.on('Page.fileChooserOpened', (event) => {
        this.opened = event;
        browser.bell.ring();
      });
      return [channel, listener];
    });
  }

  [Symbol.dispose](): void {
    for (const [channel, listener] of this.#listening) {
      listener[Symbol.dispose]();
      channel.tell('Page.setInterceptFileChooserDialog', { enabled: false });
    }
  }
}
