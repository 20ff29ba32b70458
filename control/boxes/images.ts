import { quote } from '../../shared/cut.ts';
import { HolmError } from '../../shared/errors.ts';
import type { Image } from '../../shared/ops/images.ts';
import type { Output, Parsed } from '../../shared/ops/table.ts';
import { spellList } from '../../shared/spell-list.ts';
import type { Context } from '../handlers.ts';
import { progressTo } from '../runtimes/build.ts';
import type { Entry } from '../runtimes/registry.ts';
import { checkPolicy, imageChoiceOf, specDigest, specOf } from './spec.ts';
import { sweep } from './sweep.ts';

export async function buildImage(
  { runtime, spec }: Parsed<'build_image'>,
  { fleet, deadline, output }: Context,
): Promise<Output<'build_image'>> {
  checkPolicy(spec);
  const choice = imageChoiceOf(spec);
  const entry = await deadline.race(fleet.registry.choose(runtime));
  const image = await entry.runtime.ensureImage(choice, progressTo(output), deadline);
  // Specs that need the same packages share an image, which is listed under the first of them.
  const listed = (await imagesOn(entry)).find(({ reference }) => reference === image);
  return { runtime: entry.name, image, spec_digest: listed?.spec_digest ?? specDigest(specOf(choice)) };
}

/** Unless one is named, runtimes that are not ready are passed over. */
export async function listImages(
  { runtime }: Parsed<'list_images'>,
  { fleet: { registry } }: Context,
): Promise<Output<'list_images'>> {
  const lists =
    runtime === undefined
      ? registry.entries.map(async (entry) => ((await entry.runtime.health()).ready ? imagesOn(entry) : []))
      : [imagesOn(registry.named(runtime))];
  return { images: (await Promise.all(lists)).flat().sort((a, b) => b.built_at_ms - a.built_at_ms) };
}

export async function removeImage(
  { runtime, image }: Parsed<'remove_image'>,
  { fleet }: Context,
): Promise<Output<'remove_image'>> {
  const entry = fleet.registry.named(runtime);
  const known = await imagesOn(entry);
  const removed = known
    .filter(({ reference, spec_digest }) => image === reference || image === spec_digest)
    .map(({ reference }) => reference);
  if (removed.length === 0) {
    const references = spellList(known.map(({ reference }) => reference)) || 'none';
    throw new HolmError('not_found', `${runtime} has no image ${quote(image)}. It has: ${references}.`);
  }
  await sweep(fleet, [entry]);
  await entry.runtime.images.remove(removed);
  return { removed };
}

async function imagesOn({ name, runtime }: Entry): Promise<Image[]> {
  return (await runtime.images.list()).map(({ choice, ...image }) => {
    const spec = specOf(choice);
    return { runtime: name, ...image, spec, spec_digest: specDigest(spec) };
  });
}
