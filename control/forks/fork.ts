import { HolmError } from '../../shared/errors.ts';
import type { Output, Parsed } from '../../shared/ops/table.ts';
import type { Replay } from '../../shared/ops/trace-shapes.ts';
import { Undo } from '../../shared/undo.ts';
import { abandon, launch } from '../boxes/launch.ts';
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

  const { trace, silence, running } = await currentTrace(fleet, id);
  // A box that is paused, stopped or gone gave its steps beforehand. One that does not answer may have more.
  if (silence && !['denied', 'gone'].includes(silence.code))
    throw new HolmError(silence.code, `The source's last steps could not be read. ${silence.message}`);
  const plan = await planOf(trace, fleet.key, up_to);
  for (const op of up_to === undefined ? running : [])
    plan.skipped.push({ seq: plan.last_seq + 1, kind: 'acted', why: `a call of ${op} was still running` });
  const box = await launch(request, on_behalf, { forked_from: { source: id, mode, up_to } });
  const record = await fleet.directory.recordOf(box.id);
  // A caller that gets an error does not learn the new box's id, and a job that is taken up again reuses it.
  await using undo = new Undo();
  undo.add(() => fleet.history.announceOf(record, 'box.removed'));
  undo.add(() => fleet.inTurn(box.id, () => abandon(fleet, record)));
  const report = await replay(plan, trace, { ...on_behalf, id: box.id });
  await fleet.history.tell(record, { kind: 'replayed', ...report }, 'system');
  undo.keep();
  return { box, replay: report };
}
