import { spellDuration } from '../../shared/deadline.ts';
import { defaultFeatures } from '../../shared/features.ts';
import type { Image } from '../../shared/ops/images.ts';
import type { Spec } from '../../shared/ops/spec.ts';
import type { HolmCommand } from '../command.ts';
import { passOn, table } from '../output.ts';
import { type ImageFlags, launchFrom, withImageOptions } from './new.ts';

export function addImage(program: HolmCommand): void {
  const image = program
    .add('image', 'Build, list and remove the images that boxes start from.')
    .examples('holm image build docker --app gimp', 'holm image ls');

  withImageOptions(image.add('build', 'Build an image before a box needs it, and print its reference.'))
    .argument('[runtime]', 'the default is where "holm new" would put a box')
    .examples('holm image build docker --app gimp --package jq')
    .run(async (session, named: string | undefined, flags: ImageFlags) => {
      const { spec, placement } = await launchFrom(flags, session.signal);
      const prepared = await session.call(
        'build_image',
        { runtime: named ?? placement?.runtime, spec },
        { output: (_channel, bytes) => passOn('stderr', bytes) },
      );
      return { json: prepared, lines: [prepared.image] };
    });

  image
    .add('ls', 'List the images, the newest first, with what each came from.')
    .argument('[runtime]', 'only those on this one')
    .examples('holm image ls')
    .run(async (session, runtime: string | undefined) => {
      const listed = await session.call('list_images', { runtime });
      return {
        json: listed,
        lines: table(['RUNTIME', 'IMAGE', 'AGE', 'SIZE', 'FROM'], listed.images.map(imageRow)),
        status: [listed.images.length === 0 && 'There are no images. "holm image build" makes one.'],
      };
    });

  image
    .add('rm', 'Remove an image that no box uses.')
    .argument('<runtime>', 'where it is')
    .argument('<image>', 'its reference, or a spec_digest for every image of that spec')
    .examples('holm image rm docker holm:2fef102bcb766b34')
    .run(async (session, runtime: string, reference: string) => {
      const done = await session.call('remove_image', { runtime, image: reference });
      return { json: done, status: [`Removed ${done.removed.join(', ')}.`] };
    });
}

function imageRow({ runtime, reference, built_at_ms, bytes, spec }: Image): string[] {
  const size = bytes === undefined ? '-' : `${(bytes / 1e9).toFixed(1)} GB`;
  return [runtime, reference, spellDuration(Math.max(1000, Date.now() - built_at_ms)), size, originOf(spec)];
}

function originOf({ desktop = {}, apps = {} }: Spec): string {
  const { server, packages = [] } = desktop;
  const usual = defaultFeatures(server);
  const { features = usual } = desktop;
  const has_usual = usual.every((feature) => features.includes(feature));
  const lists = {
    features: has_usual ? features.filter((feature) => !usual.includes(feature)) : features,
    apps: Object.keys(apps),
    packages,
  };
  const extras = Object.entries(lists).flatMap(([kind, names]) =>
    names.length > 0 ? `${kind} ${names}` : [],
  );
  return [`${has_usual ? 'base' : 'minimal'}${server ? ` ${server}` : ''}`, ...extras].join(' + ');
}
