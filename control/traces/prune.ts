import { HolmError } from '../../shared/errors.ts';
import type { Output } from '../../shared/ops/table.ts';
import type { Fleet } from '../boxes/fleet.ts';
import type { Context } from '../handlers.ts';

export interface Retention {
  frames_ms: number;
  entries_ms: number;
}

export async function prune({ fleet, queue, idempotency, retention }: Context): Promise<Output<'prune'>> {
  if (!retention) throw new HolmError('unsupported', 'Only a server has a store to prune.');
  const now_ms = Date.now();
  await idempotency.prune(now_ms);
  await queue.prune(now_ms - retention.entries_ms);
  return pruneHistory(fleet, retention, now_ms);
}

/** Forgets old frames, entries and events, and each box that ended longer ago than entries are kept. */
export async function pruneHistory(
  { store, history, directory }: Fleet,
  { frames_ms, entries_ms }: Retention,
  now_ms: number,
): Promise<Output<'prune'>> {
  const counts = { frames: 0, entries: 0, boxes: 0 };
  const { living, ended } = await store.idsFrom('');
  for (const id of [...living, ...ended]) {
    const box = await store.getBox(id);
    if (!box) continue;
    const trace = history.traceOf(box.record);
    const is_forgotten = box.gone !== undefined && box.gone.at_ms < now_ms - entries_ms;
    const { frames, entries } = is_forgotten
      ? await trace.clear()
      : {
          frames: await trace.frames.prune(now_ms - frames_ms),
          entries: await trace.prune(now_ms - entries_ms),
        };
    counts.frames += frames;
    counts.entries += entries;
    if (!is_forgotten) continue;
    await directory.forget(id);
    counts.boxes++;
  }
  await history.events.prune(now_ms);
  return counts;
}
