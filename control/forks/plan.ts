import { unseal } from '../../shared/envelope.ts';
import { HolmError } from '../../shared/errors.ts';
import type { TraceEvent } from '../../shared/ops/trace-shapes.ts';
import type { SigningKey } from '../auth/signing-key.ts';
import type { BoxRecord } from '../boxes/record.ts';
import type { KeptEntry, Trace } from '../traces/trace.ts';

/** How a screen stood. `scene` is for the agent to read, and a frame of a screen in motion has none. */
export interface View {
  frame?: string;
  scene?: Buffer;
}

/** An entry that a replay does again. */
export interface Planned {
  entry: KeptEntry;
  before: View;
  /** As it stood before anything else was done. It is empty if the screen was not seen to change. */
  after: View;
  /** The first scene from then on that is another. A quicker run may be there already. */
  later?: Buffer;
}

export interface Skipped {
  seq: number;
  kind: string;
  why: string;
}

export interface Plan {
  steps: Planned[];
  skipped: Skipped[];
}

const UNREPEATABLE: Partial<Record<TraceEvent['kind'], string>> = {
  takeover_started: 'what a person does is not recorded',
  steps_lost: 'the box no longer had some steps when a server came for them',
};
/** These change nothing, so a frame that follows one still shows what the step before it led to. */
const PASSIVE: TraceEvent['kind'][] = ['looked', 'file_read', 'clipboard_read', 'page_captured', 'adopted'];

export async function planOf(trace: Trace, key: SigningKey, up_to = Infinity): Promise<Plan> {
  const plan: Plan = { steps: [], skipped: gapsAtStart(trace.record) };
  const screens = new Map<number, { view: View; open?: Planned; awaiting: Planned[] }>();
  let last_seq = -1;
  for await (const entry of trace.after()) {
    const { seq, event } = entry;
    if (seq !== last_seq + 1 && last_seq < up_to)
      plan.skipped.push({
        seq: last_seq + 1,
        kind: 'pruned',
        why: `the entries before ${seq} are no longer kept`,
      });
    last_seq = seq;
    const number = 'screen' in event ? event.screen : 0;
    const screen = screens.get(number) ?? { view: {}, awaiting: [] };
    screens.set(number, screen);

    if (event.kind === 'frame') {
      const scene = await opened(trace, entry, key);
      screen.view = { frame: entry.frame, scene: scene ?? screen.view.scene };
      if (screen.open) screen.open.after = { frame: entry.frame, scene };
      if (scene) screen.awaiting = screen.awaiting.filter((step) => stillAwaits(step, scene));
    } else if (!PASSIVE.includes(event.kind)) {
      screen.open = undefined;
      if (seq > up_to) continue;
      const why = entry.unrepeatable ?? UNREPEATABLE[event.kind];
      if (why) plan.skipped.push({ seq, kind: event.kind, why });
      if (!entry.sealed && event.kind !== 'apps_installed' && event.kind !== 'box_started') continue;
      screen.open = { entry, before: screen.view, after: {} };
      screen.awaiting.push(screen.open);
      plan.steps.push(screen.open);
    }
  }
  if (up_to === Infinity || up_to <= last_seq) return plan;
  throw new HolmError(
    'bad_request',
    `The trace ends at ${last_seq}, so there is no step ${up_to} to fork from.`,
  );
}

/** What an agent sealed with an entry. A box is not trusted, so what does not open counts as none. */
export async function opened(trace: Trace, entry: KeptEntry, key: SigningKey): Promise<Buffer | undefined> {
  const sealed = await trace.sealedOf(entry);
  try {
    return sealed && unseal(key.unseal_key, sealed);
  } catch {
    return undefined;
  }
}

/** Makes a scene a step's `later`, unless it is the one that the step led to. */
function stillAwaits(step: Planned, scene: Buffer): boolean {
  if (step.after.scene?.equals(scene)) return true;
  step.later = scene;
  return false;
}

function gapsAtStart({ placement: { profile }, forked_from }: BoxRecord): Skipped[] {
  const gaps: Skipped[] = [];
  if (profile !== undefined)
    gaps.push({
      seq: 0,
      kind: 'box_created',
      why: `the logins of the profile "${profile}" stay with the source`,
    });
  if (forked_from?.mode === 'snapshot')
    gaps.push({
      seq: 1,
      kind: 'forked_from',
      why: 'the source began as a copy, and a replay begins with a new box',
    });
  return gaps;
}
