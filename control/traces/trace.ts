import { z } from 'zod';
import type { Step } from '../../shared/ops/logbook.ts';
import { type Actor, TraceEntry, type TraceEvent } from '../../shared/ops/trace-shapes.ts';
import { type BoxRecord, describeBox } from '../boxes/record.ts';
import { Attachments } from '../stores/attachments.ts';
import type { Documents } from '../stores/documents.ts';
import { type End, Ledger, type Numbered } from '../stores/ledger.ts';

/** More than this is kept beside the entries, which are read far more often. */
const INLINE_BYTES = 4096;

/** An entry with what only a replay reads. */
const Kept = TraceEntry.omit({ seq: true }).extend({
  sealed: z.union([z.base64(), z.object({ attachment: z.string() })]).optional(),
  unrepeatable: z.string().optional(),
});
type Kept = z.output<typeof Kept>;
export type KeptEntry = Numbered<Kept>;

/** One box's trace in the store. Its mark is the number of the last step that it has of the box's logbook. */
export class Trace {
  readonly frames: Attachments;
  readonly #sealed: Attachments;
  readonly #ledger: Ledger<Kept>;

  constructor(
    documents: Documents,
    readonly record: BoxRecord,
  ) {
    this.#ledger = new Ledger(documents, `trace_${record.id}/`, Kept);
    this.frames = new Attachments(documents, `frames_${record.id}/`);
    this.#sealed = new Attachments(documents, `sealed_${record.id}/`);
  }

  /** Writes how the box came to be, unless the trace has begun. */
  async begin({ adopted }: { adopted: boolean }): Promise<void> {
    await this.#ledger.append(({ next }) => ({ items: next === 0 ? openingOf(this.record, adopted) : [] }));
  }

  add(event: TraceEvent, actor: Actor, at_ms: number): Promise<KeptEntry[]> {
    return this.#ledger.append(() => ({ items: [{ at_ms, actor, event }] }));
  }

  end(): Promise<End> {
    return this.#ledger.end();
  }

  /** Adds those of the steps that no server has added yet. */
  async addSteps(steps: Step[]): Promise<KeptEntry[]> {
    const entries = await Promise.all(steps.map(async (step) => ({ step, kept: await this.#keep(step) })));
    return this.#ledger.append(({ mark }) => {
      const fresh = entries.filter(({ step }) => step.n > mark);
      const [first] = fresh;
      if (!first || first.step.prev === mark)
        return { items: fresh.map(({ kept }) => kept), mark: fresh.at(-1)?.step.n };
      // This gets a page of its own, and the steps come with the next read.
      const lost: Kept = { at_ms: first.step.at_ms, actor: 'system', event: { kind: 'steps_lost' } };
      return { items: [lost], mark: first.step.prev };
    });
  }

  after(seq?: number): AsyncGenerator<KeptEntry> {
    return this.#ledger.after(seq);
  }

  async sealedOf({ sealed }: KeptEntry): Promise<Uint8Array | undefined> {
    if (typeof sealed === 'string') return Buffer.from(sealed, 'base64');
    return sealed && this.#sealed.get(sealed.attachment);
  }

  /** Drops the entries that are older than this, and counts them. */
  async prune(before_ms: number): Promise<number> {
    await this.#sealed.prune(before_ms);
    return this.#ledger.prune(before_ms);
  }

  async clear(): Promise<{ frames: number; entries: number }> {
    await this.#sealed.prune(Infinity);
    return { frames: await this.frames.prune(Infinity), entries: await this.#ledger.clear() };
  }

  async #keep({ n, at_ms, actor, event, frame, png, sealed, unrepeatable }: Step): Promise<Kept> {
    const kept = { at_ms, actor, event, frame, unrepeatable };
    if (frame && png) await this.frames.put(frame, at_ms, png);
    if (!sealed || sealed.length <= INLINE_BYTES)
      return { ...kept, sealed: sealed && Buffer.from(sealed).toString('base64') };
    await this.#sealed.put(String(n), at_ms, sealed);
    return { ...kept, sealed: { attachment: String(n) } };
  }
}

export function shownEntry({ seq, at_ms, actor, event, frame }: KeptEntry): TraceEntry {
  return { seq, at_ms, actor, event, frame };
}

function openingOf(record: BoxRecord, adopted: boolean): Kept[] {
  const { created_at_ms: at_ms, forked_from, runtime } = record;
  const { spec_digest, spec, placement, width, height, screens } = describeBox(
    { record, expires_at_ms: 0 },
    'ready',
  );
  const opening: Kept[] = [
    {
      at_ms,
      actor: 'agent',
      event: { kind: 'box_created', spec_digest, spec, placement, width, height, screens },
    },
  ];
  if (forked_from) opening.push({ at_ms, actor: 'agent', event: { kind: 'forked_from', ...forked_from } });
  if (adopted) opening.push({ at_ms: Date.now(), actor: 'system', event: { kind: 'adopted', runtime } });
  return opening;
}
