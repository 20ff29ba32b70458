import { z } from 'zod';
import { BOX_PATHS } from '../boot.ts';
import { Done, NoInput, op } from './op.ts';

/** Where an agent writes down what a screen's browser has in memory, so that a copy of the files has it too. */
export function luggageFileOf(screen: number): string {
  return `${BOX_PATHS.state}/luggage-${screen}.json`;
}

/** What the control plane asks of an agent for a fork by snapshot. No client can call these. */
export const copyingOps = {
  pack_luggage: op({
    summary: "Just ahead of a copy: write down each browser's tabs, cookies and storage, inside the box.",
    target: 'box',
    effect: 'read',
    input: NoInput,
    output: Done,
  }),
  unpack_luggage: op({
    summary: 'In a new copy: give each browser what its source wrote down.',
    target: 'box',
    effect: 'change',
    input: z.strictObject({ required: z.boolean().describe('Whether a screen with none is a failure.') }),
    output: Done,
    within_ms: () => 300_000,
  }),
};
