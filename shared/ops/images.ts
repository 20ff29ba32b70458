import { z } from 'zod';
import { Done, op, whole } from './op.ts';
import { Spec } from './spec.ts';

const runtime = z.string().max(100);

export const Image = z.object({
  runtime: z.string(),
  reference: z.string(),
  spec: Spec.describe('What it came from: the parts of a spec that decide an image.'),
  spec_digest: z.string(),
  built_at_ms: whole,
  bytes: whole.optional().describe('With the layers that it shares with other images.'),
});
export type Image = z.output<typeof Image>;

export const Prepared = z.object({
  runtime: z.string(),
  image: z.string().describe('Empty until it is built.'),
  spec_digest: z.string(),
  state: z.enum(['building', 'failed']).optional().describe('Of a queued build.'),
  reason: z.string().optional(),
});
export type Prepared = z.output<typeof Prepared>;

export const imageOps = {
  build_image: op({
    summary: 'Build the image for a spec, unless it is there. Output carries the progress.',
    target: 'server',
    effect: 'change',
    input: z.strictObject({ runtime: runtime.optional(), spec: Spec.default({}) }),
    output: Prepared,
    within_ms: () => 3_600_000,
  }),
  list_images: op({
    summary: 'List the images that holm has built, the newest first.',
    target: 'server',
    effect: 'look',
    input: z.strictObject({ runtime: runtime.optional() }),
    output: z.object({
      images: z.array(Image),
      queued: z.array(Prepared).optional().describe('Builds that wait, run or have failed.'),
    }),
  }),
  remove_image: op({
    summary: 'Remove an image that no box uses.',
    target: 'server',
    effect: 'change',
    input: z.strictObject({
      runtime,
      image: z
        .string()
        .min(1)
        .max(200)
        .describe('Its reference, or a spec_digest for every image of that spec.'),
    }),
    output: Done.extend({ removed: z.array(z.string()) }),
    within_ms: () => 600_000,
  }),
};
