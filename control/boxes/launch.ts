import { randomBytes } from 'node:crypto';
import { launchersOf } from '../../images/apps.ts';
import type { Sink } from '../../shared/call.ts';
import type { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import { log } from '../../shared/log.ts';
import type { Box } from '../../shared/ops/boxes.ts';
import type { Parsed } from '../../shared/ops/table.ts';
import { Undo } from '../../shared/undo.ts';
import { progressTo } from '../runtimes/build.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Fleet } from './fleet.ts';
import { type BoxRecord, describeBox } from './record.ts';
import { lifetimeSecsOf, needsOf } from './resources.ts';
import { checkPolicy, desktopOf, imageChoiceOf } from './spec.ts';
import { sweep } from './sweep.ts';

/** Opens a box. If any step fails, nothing of it is left. */
export async function launch(
  fleet: Fleet,
  { spec, placement, url }: Parsed<'launch'>,
  deadline: Deadline,
  output?: Sink,
): Promise<Box> {
  checkPolicy(spec);
  const choice = imageChoiceOf(spec);
  const entry = await deadline.race(fleet.registry.choose(placement.runtime));
  const { runtime } = entry;
  const needs = needsOf(spec, placement, entry);
  const lifetime_secs = lifetimeSecsOf(placement, entry);
  await runtime.admit(needs);

  const { packages: _, ...desktop } = desktopOf(spec);
  const image = await runtime.ensureImage(choice, progressTo(output), deadline);
  deadline.check();

  const id = `box_${randomBytes(16).toString('hex')}`;
  const record: BoxRecord = {
    version: 1,
    id,
    runtime: entry.name,
    created_at_ms: Date.now(),
    spec,
    placement,
  };
  const expires_at_ms = record.created_at_ms + lifetime_secs * 1000;
  const { idle_timeout_secs } = placement;

  // With no server running, a launch is the only thing that comes by to clear away overdue boxes.
  const swept = sweep(fleet, [entry]).catch((error) => log('could not sweep', error));
  fleet.starting.add(id);
  try {
    await using undo = new Undo();
    // Registered first, because a create can succeed while its reply is lost.
    undo.add(async () => {
      fleet.links.drop(id, new HolmError('gone', `Box ${id} failed to start.`));
      await runtime.remove(id);
      await fleet.store.deleteBox(id);
    });
    // The profile may be in the hands of a box that is overdue.
    if (needs.profile !== undefined) await swept;
    await runtime.create({
      ...needs,
      image,
      labels: { key: fleet.key.id, record: JSON.stringify(record) },
      boot: {
        version: 1,
        id,
        public_key: fleet.key.public_key,
        ...desktop,
        apps: launchersOf(spec.apps ?? {}),
        expires_at_ms,
        idle_timeout_secs,
      },
    });
    await fleet.store.putBox({ record, expires_at_ms });
    const browser_sandbox = await untilReady(fleet, runtime, id, deadline, url);
    undo.keep();
    return { ...describeBox({ record, expires_at_ms }, 'ready'), browser_sandbox };
  } finally {
    fleet.starting.delete(id);
    await swept;
  }
}

/** Waits for the desktop of a box that has just started, and says whether its browser is sandboxed. */
export async function untilReady(
  { links }: Fleet,
  runtime: Runtime,
  id: string,
  { signal }: Deadline,
  url?: string,
): Promise<boolean | undefined> {
  try {
    await links.call(id, { op: 'ready', input: { url }, signal });
    return (await links.call(id, { op: 'hello', input: {}, signal })).browser_sandbox;
  } catch (thrown) {
    const error = HolmError.from(thrown);
    if (signal.aborted || !['denied', 'transport', 'timeout'].includes(error.code)) throw error;
    const fault = error.code === 'denied' ? 'It stopped as soon as it began.' : error.message;
    const last_words = (await runtime.logs(id).catch(() => '')).trim();
    throw new HolmError(
      'failed',
      `The box did not start. ${fault}${last_words && `\nIts log ends:\n${last_words}`}`,
    );
  }
}
