/** The part of noVNC that holm uses. The package ships no types. */
declare module '@novnc/novnc' {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, url: string, options: { wsProtocols: string[] });
    background: string;
    clipViewport: boolean;
    dragViewport: boolean;
    focusOnClick: boolean;
    qualityLevel: number;
    scaleViewport: boolean;
    viewOnly: boolean;
    clipboardPasteFrom(latin1: string): void;
    disconnect(): void;
    /** Without `down`, it presses and releases. */
    sendKey(keysym: number, code: null, down?: boolean): void;
  }
}
