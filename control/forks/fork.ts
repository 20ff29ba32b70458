import type { Output, Parsed } from '../../shared/ops/table.ts';
import type { Replay } from '../../shared/ops/trace-shapes.ts';
import { Undo } from '../../shared/undo.ts';
import { launch } from '../boxes/launch.ts';
import { remove } from '../boxes/lifecycle.ts';
import type { BoxRecord } from '../boxes/record.ts';
import type { Context } from '../handlers.ts';
import { currentTrace } from '../traces/read.ts';
import { planOf } from './plan.ts';
import { replay } from './replay.ts';
import { forkBySnapshot } from './snapshot.ts';

export const NO_REPLAY: Replay = { attempted: 0, ok: 0, truncated: false };

/** A profile stays with the source, since one box at a time holds it. */
export function launchOfFork(source: BoxRecord, { placement }: Parsed<'fork'>): Parsed<'launch'> {
  const { profile: _, ...inherited } = source.placement;
  const chosen = placement ?? inherited;
  return { spec: source.spec, placement: { ...chosen, runtime: chosen.runtime ?? source.runtime } };
}

export async function fork(input: Parsed<'fork'>, context: Context): Promise<Output<'fork'>> {
  const { fleet, id } = context;
  const { mode, up_to } = input;
  const source = await fleet.directory.recordOf(id);
  const request = launchOfFork(source, input);
  // A fork has its source's logins, so it goes where the source belongs, even when the operator asks.
  const on_behalf = { ...context, workspace: source.owner };
  if (mode === 'snapshot') return { box: await forkBySnapshot(request, on_behalf), replay: NO_REPLAY };

  const trace = await currentTrace(fleet, id);
  const plan = await planOf(trace, fleet.key, up_to);
  const box = await launch(request, on_behalf, { forked_from: { source: id, mode, up_to } });
  // A caller that gets an error does not learn the new box's id.
  await using undo = new Undo();
  undo.add(() => remove(fleet, box.id));
  const report = await replay(plan, trace, { ...on_behalf, id: box.id });
  await fleet.history.tell(await fleet.directory.recordOf(box.id), { kind: 'replayed', ...report }, 'system');
  undo.keep();
  return { box, replay: report };
}
