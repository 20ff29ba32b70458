import RFB from '@novnc/novnc';
import { DONE, HEARTBEAT_MS, type News, REFUSED_CODE, type ViewerState } from '../news.ts';
import { Arrow } from './arrow.ts';
import { Clipboards } from './clipboard.ts';
import { HAS_TOUCH, part, showLive, showNotice } from './face.ts';
import { Typing } from './typing.ts';

const RETRY_MS = { first: 250, most: 3000 };
const SILENT_FOR_MS = 6 * HEARTBEAT_MS;
/** A ticket that is refused, and a box that is gone. Whatever else goes wrong may pass. */
const FINAL_STATUSES = [400, 403, 404, 410];
const SHARP = 9;

export interface Hooks {
  onState?(state: ViewerState): void;
  onTicket?(ticket: string): void;
  /** The connection is lost or refused, and will be tried again. */
  onRetry?(): void;
  /** The box will not have this ticket again. */
  onEnd?(status: number): void;
}

/** Shows one screen, and keeps doing so: the events socket says what the ticket opens, and RFB follows it. */
export class Viewer {
  readonly #typing = new Typing();
  readonly #clipboards = new Clipboards(this.#typing);
  readonly #arrow = new Arrow();
  #address = '';
  #ticket = '';
  #events: WebSocket | undefined;
  #state: ViewerState | undefined;
  #picture: { rfb: RFB; mode: ViewerState['may']; is_live: boolean } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #retry_ms = RETRY_MS.first;
  #said_done = false;

  constructor(private readonly hooks: Hooks = {}) {
    part('done').addEventListener('click', () => {
      this.#said_done = true;
      this.#events?.send(DONE);
    });
    part('zoom').addEventListener('click', () => {
      part('zoom').ariaPressed = String(part('zoom').ariaPressed !== 'true');
      this.#fit();
    });
  }

  /** `address` is that of the screen's viewer, as ws(s)://…/screens/0/viewer. */
  open(address: string, ticket: string): void {
    [this.#address, this.#ticket] = [address, ticket];
    showNotice('Connecting');
    this.#connect();
  }

  close(): void {
    this.#drop();
  }

  #connect(): void {
    this.#drop();
    const events = new WebSocket(`${this.#address}/events?ticket=${encodeURIComponent(this.#ticket)}`);
    this.#events = events;
    this.#expectNews();
    events.onmessage = ({ data }) => this.#hear(JSON.parse(data));
    events.onclose = ({ code, reason }) => {
      const status = code - REFUSED_CODE;
      if (!FINAL_STATUSES.includes(status)) return this.#retry(status > 0 ? reason : undefined);
      this.#drop();
      if (this.#said_done)
        showNotice('Thank you', 'The agent has the screen again. You can close this page.', 'ended');
      else showNotice('This link has ended', reason, 'ended');
      this.hooks.onEnd?.(status);
    };
  }

  #hear({ state, copied, pointer, ticket }: News): void {
    this.#expectNews();
    if (ticket) {
      this.#ticket = ticket;
      this.hooks.onTicket?.(ticket);
    }
    if (copied) void this.#clipboards.copied(copied);
    if (pointer) this.#arrow.moveTo(pointer);
    if (!state) return;
    this.#state = state;
    if (state.may !== 'control') this.#said_done = false;
    if (state.may !== this.#picture?.mode) this.#showAs(state.may);
    if (this.#picture?.is_live) showLive(state);
    this.hooks.onState?.(state);
  }

  #showAs(mode: ViewerState['may']): void {
    this.#dropPicture();
    if (mode === 'nothing') {
      showNotice('Hidden for now', 'A person has the screen in private. It comes back when they are done.');
      return;
    }
    const url = `${this.#address}/socket?mode=${mode}&ticket=${encodeURIComponent(this.#ticket)}`;
    const rfb = new RFB(part('screen'), url, { wsProtocols: ['binary'] });
    const picture = { rfb, mode, is_live: false };
    this.#picture = picture;
    Object.assign(rfb, {
      background: 'none',
      focusOnClick: false,
      qualityLevel: SHARP,
      viewOnly: mode === 'view',
    });
    this.#fit();
    rfb.addEventListener('connect', () => {
      picture.is_live = true;
      this.#arrow.draw();
      this.#retry_ms = RETRY_MS.first;
      if (mode === 'control') this.#typing.rfb = rfb;
      if (this.#state) showLive(this.#state);
      // In a frame, it would take the keys of a person who is writing in the page around it.
      if (!HAS_TOUCH && (window === top || document.hasFocus())) this.#typing.focus();
    });
    rfb.addEventListener('disconnect', () => {
      if (this.#picture !== picture) return;
      this.#picture = undefined;
      this.#retry();
    });
  }

  /** Zoomed, the screen has its own size and is dragged about. The desktop is never resized. */
  #fit(): void {
    const zoomed = part('zoom').ariaPressed === 'true';
    const fit = {
      scaleViewport: !zoomed,
      clipViewport: zoomed && HAS_TOUCH,
      dragViewport: zoomed && HAS_TOUCH,
    };
    if (this.#picture) Object.assign(this.#picture.rfb, fit);
    this.#arrow.draw();
  }

  #retry(reason = 'The connection was lost. Nothing has been handed back.'): void {
    this.#drop();
    showNotice('Reconnecting', reason);
    this.#timer = setTimeout(() => this.#connect(), this.#retry_ms);
    this.#retry_ms = Math.min(2 * this.#retry_ms, RETRY_MS.most);
    this.hooks.onRetry?.();
  }

  /** A connection can die without a word, as when a phone changes networks. */
  #expectNews(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(), SILENT_FOR_MS);
  }

  #drop(): void {
    clearTimeout(this.#timer);
    if (this.#events) Object.assign(this.#events, { onmessage: null, onclose: null }).close();
    this.#events = undefined;
    this.#dropPicture();
  }

  #dropPicture(): void {
    const rfb = this.#picture?.rfb;
    this.#picture = undefined;
    this.#typing.rfb = undefined;
    rfb?.disconnect();
  }
}
