import { digestOf } from '../boxes/spec.ts';

/** Stands for a workspace in store keys and volume names. A workspace's own name may be any text. */
export function tagOf(workspace: string): string {
  return digestOf(workspace).slice(0, 32);
}
