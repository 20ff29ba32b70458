import type { AgentOpName } from '../../shared/ops/table.ts';
import type { Landmark } from './landmarks.ts';
import { gistOfAddress } from './scene.ts';

/** All that it takes to do a step again in another box, and to know whether it went the same way. */
export interface Redo {
  op: AgentOpName | 'wait';
  input: unknown;
  screen: number;
  body?: Uint8Array;
  /** What the names in `input` stood for that mean nothing in another box. */
  landmarks: Landmark[];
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
