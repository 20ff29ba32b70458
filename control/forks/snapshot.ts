import { HolmError } from '../../shared/errors.ts';
import type { Box } from '../../shared/ops/boxes.ts';
import { luggageFileOf } from '../../shared/ops/copying.ts';
import type { Parsed } from '../../shared/ops/table.ts';
import type { FoundBox } from '../boxes/directory.ts';
import { launch } from '../boxes/launch.ts';
import { desktopOf } from '../boxes/spec.ts';
import type { Context } from '../handlers.ts';
import type { Snapshots } from '../runtimes/runtime.ts';

/** Opens a copy of the box that `context` names. `request` is what the copy is launched with. */
export async function forkBySnapshot(request: Parsed<'launch'>, context: Context): Promise<Box> {
  const { fleet, id } = context;
  const { signal } = context.deadline;
  const snapshots = snapshotsFor(await fleet.directory.living(id), request);
  // A browser that closed has written its logins to disk. Any other has some in memory alone.
  let required = false;
  return launch(request, context, {
    forked_from: { source: id, mode: 'snapshot' },
    create: (_runtime, copy) =>
      fleet.inTurn(id, async () => {
        const source = await fleet.directory.living(id);
        required = source.state !== 'stopped';
        if (source.state === 'running') await fleet.links.call(id, { op: 'pack_luggage', input: {}, signal });
        if (source.state === 'paused') await requireLuggage(source, snapshots);
        signal.throwIfAborted();
        await snapshots.copy(id, copy, signal);
      }),
    async furnish(copy) {
      await fleet.links.call(copy, { op: 'unpack_luggage', input: { required }, signal });
    },
  });
}

function snapshotsFor({ entry }: FoundBox, { placement }: Parsed<'launch'>): Snapshots {
  const { name, runtime } = entry;
  if (!runtime.can.fork || !runtime.snapshots) {
    const message = `The runtime "${name}" cannot copy a box. Fork by replay.`;
    throw new HolmError('unsupported', message, { status: 501 });
  }
  if (placement.runtime !== name) {
    throw new HolmError(
      'bad_request',
      `A snapshot stays on its source's runtime, "${name}", so it cannot go to "${placement.runtime}". Leave the runtime out, or fork by replay.`,
    );
  }
  if (placement.profile !== undefined) {
    throw new HolmError(
      'bad_request',
      `A snapshot has its source's browser data, which the profile "${placement.profile}" would hide. Leave the profile out, or fork by replay.`,
    );
  }
  return runtime.snapshots;
}

async function requireLuggage({ record: { id, spec } }: FoundBox, snapshots: Snapshots): Promise<void> {
  for (let screen = 0; screen < desktopOf(spec).screens; screen++) {
    if (await snapshots.hasFile(id, luggageFileOf(screen))) continue;
    throw new HolmError(
      'denied',
      `Box ${id} was paused without a note of its tabs and cookies: a person had it in private, its browser was slow to answer, or something other than holm paused it. Resume it first: holm resume ${id}`,
    );
  }
}
