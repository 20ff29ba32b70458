// What passes between the viewer's page and its box, beside RFB. The page imports this, so it imports nothing.

export interface ViewerState {
  takeover?: { kind: 'shared' | 'exclusive' | 'private'; message?: string };
  /** What the page's ticket opens just now. */
  may: 'view' | 'control' | 'nothing';
  watching: number;
}

/** One message of the events socket. An empty one shows that the connection lives. */
export interface News {
  state?: ViewerState;
  /** What has been copied in the box. Only a page that has control hears of it. */
  copied?: string;
  /** Where the pointer is, if the picture does not show it. Only a page that watches hears of it. */
  pointer?: { x: number; y: number };
  /** Takes the place of a ticket that would expire. */
  ticket?: string;
}

/** The one thing that the page says. */
export const DONE = 'done';
export const HEARTBEAT_MS = 2000;
/** A socket that is refused closes with this plus an HTTP status, and the reason. */
export const REFUSED_CODE = 4000;
export const MAX_PASTE_BYTES = 4 * 1024 * 1024;
