import { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import type { Output } from '../../shared/ops/table.ts';
import type { Replay } from '../../shared/ops/trace-shapes.ts';
import { spellEvent } from '../../shared/spell-trace.ts';
import { installApps } from '../boxes/install.ts';
import { resume, stop } from '../boxes/lifecycle.ts';
import type { Context } from '../handlers.ts';
import { currentTrace } from '../traces/read.ts';
import type { Trace } from '../traces/trace.ts';
import { opened, type Plan, type Planned } from './plan.ts';

const REPLAY_WITHIN_MS = 180_000;

type Difference = NonNullable<Output<'replay_step'>['difference']>;

/** Does the steps of `source` in the box that `context` names, until one goes otherwise than it did there. */
export async function replay({ steps, skipped }: Plan, source: Trace, context: Context): Promise<Replay> {
  const report: Replay = { attempted: 0, ok: 0, truncated: false };
  const left_out = [...skipped];
  using deadline = new Deadline(REPLAY_WITHIN_MS, 'The replay', context.deadline.signal);
  let failure: { step: Planned; difference: Difference } | undefined;
  for (const step of steps) {
    const { seq, event, sealed } = step.entry;
    const redo = await opened(source, step.entry, context.fleet.key);
    if (sealed && !redo) {
      left_out.push({ seq, kind: event.kind, why: 'what it needs is no longer kept' });
      continue;
    }
    report.attempted++;
    const difference = await repeat(step, redo, { ...context, deadline }).catch(
      (error): Difference => ({ when: 'before', why: HolmError.from(error).toJSON().message }),
    );
    context.deadline.check();
    report.truncated = difference !== undefined && deadline.signal.aborted;
    if (difference && !report.truncated) failure = { step, difference };
    if (difference) break;
    report.ok++;
  }

  const fork = await currentTrace(context.fleet, context.id);
  if (left_out.length > 0) report.skipped = left_out.sort((a, b) => a.seq - b.seq);
  if (!failure) return report;
  const { step, difference } = failure;
  const { seq, event } = step.entry;
  const diverged = {
    seq,
    step: spellEvent(event),
    why: difference.why,
    source_frame: step[difference.when].frame ?? step.before.frame,
    fork_frame: await lastFrame(fork, 'screen' in event ? event.screen : 0),
  };
  return { ...report, stopped_at: seq, diverged };
}

async function repeat(
  step: Planned,
  redo: Buffer | undefined,
  context: Context,
): Promise<Difference | undefined> {
  const { fleet, id, deadline } = context;
  const { seq, event } = step.entry;
  if (redo) {
    const input = { redo, before: step.before.scene, after: step.after.scene, later: step.later };
    // With this key, a fork that is taken up again after its server died does no step twice.
    const call = { op: 'replay_step', input, key: `${id} ${seq}`, signal: deadline.signal } as const;
    return (await fleet.collector.looking(id, () => fleet.links.call(id, call))).difference;
  }
  if (event.kind === 'apps_installed') await installApps({ apps: event.apps }, context);
  else await fleet.inTurn(id, () => stop(fleet, id).then(() => resume(fleet, id, deadline)));
  return undefined;
}

async function lastFrame(trace: Trace, screen: number): Promise<string | undefined> {
  let last: string | undefined;
  for await (const { event, frame } of trace.after())
    if (event.kind === 'frame' && event.screen === screen) last = frame;
  return last;
}
