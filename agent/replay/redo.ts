import { HolmError } from '../../shared/errors.ts';
import type { AgentOpName } from '../../shared/ops/table.ts';
import type { Landmark } from './landmarks.ts';
import { gistOf, gistOfAddress } from './scene.ts';

/** All that it takes to do a step again in another box, and to know whether it went the same way. */
export interface Redo {
  op: AgentOpName | 'wait';
  input: unknown;
  screen: number;
  body?: Uint8Array;
  /** What the names in `input` stood for that mean nothing in another box. */
  landmarks: Landmark[];
  /** The element or widget that it acted on, as a sentence names it. */
  target?: string;
  outcome: Outcome;
}

export interface Outcome {
  /** The gist of the address that a page was sent to. */
  url?: string;
  /** A command's exit code. */
  code?: number;
  downloads?: number;
  /** The page asked a question. */
  dialog?: boolean;
  /** The gist of how it failed, after it had acted. It may quote a secret. */
  failure?: string;
}

export function outcomeOf(result: unknown): Outcome {
  const { navigated, url, tab, code, downloads } = Object(result);
  const address: unknown = tab?.url ?? (navigated ? url : undefined);
  return {
    url: typeof address === 'string' && address !== 'about:blank' ? gistOfAddress(address) : undefined,
    code,
    downloads: downloads?.length,
  };
}

/** A query means something else here than it did in the source. Nothing was done. */
export class WrongTarget extends HolmError {}

export function gistOfFailure({ code, message }: HolmError): string {
  return `${code}: ${withoutNumbers(gistOf(message.replace(/@e\d+/g, '')))}`;
}

/** "Inbox (3)" is the same control as "Inbox (4)". */
export function withoutNumbers(text: string): string {
  return text.replace(/\d+/g, '*');
}
