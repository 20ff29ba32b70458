import type { Point } from '../ops/screen.ts';
import type { TraceEntry, TraceEvent } from '../ops/trace-shapes.ts';

/** An entry other than a frame, with the frames around it. */
export interface Step {
  entry: TraceEntry;
  screen: number;
  is_look: boolean;
  failed: boolean;
  /** The frame that it was aimed at. */
  before?: string;
  /** The seq of an earlier step that came after that frame, and so is not in it. */
  unseen?: number;
  /** The frame that it led to, if one was taken before the next step. */
  after?: string;
}

/** The entries of calls that only read. */
export const LOOKS: TraceEvent['kind'][] = ['looked', 'file_read', 'clipboard_read', 'page_captured'];
/** These draw nothing, so a frame that follows one is still the doing of the step before. */
const QUIET: TraceEvent['kind'][] = [...LOOKS, 'adopted', 'box_extended', 'replayed'];

interface Track {
  frame?: string;
  unseen?: number;
  /** The steps that the next frame is the outcome of. */
  open: Step[];
}

/** A trace as steps. It grows as entries arrive, and a late frame completes the step before it. */
export class Steps {
  readonly all: Step[] = [];
  /** The box that this one was forked from. */
  source: string | undefined;
  #tracks = new Map<number, Track>();

  get screens(): number {
    return this.#tracks.size;
  }

  add(entry: TraceEntry): void {
    const { event, seq, frame } = entry;
    const screen = 'screen' in event ? event.screen : 0;
    const track = this.#tracks.get(screen) ?? { open: [] };
    this.#tracks.set(screen, track);
    if (event.kind === 'frame') {
      for (const step of track.open) step.after = frame;
      // A look shows the screen as it was then, so only its first frame is its own.
      Object.assign(track, { frame, unseen: undefined, open: track.open.filter((step) => !step.is_look) });
      return;
    }
    if (event.kind === 'forked_from') this.source = event.source;
    const is_look = LOOKS.includes(event.kind);
    const step = {
      entry,
      screen,
      is_look,
      failed: hasFailed(event),
      before: track.frame,
      unseen: track.unseen,
    };
    this.all.push(step);
    if (QUIET.includes(event.kind)) track.open.push(step);
    else track.open = [step];
    if (event.kind === 'app_launched' || (event.kind === 'acted' && event.ok)) track.unseen = seq;
  }
}

/** Where a step was aimed, in screen pixels. A drag or a path has more than one point. */
export function pointsOf(event: TraceEvent): Point[] {
  if (event.kind !== 'acted') return [];
  const { from, through, to } = event.action;
  const way = [from, through, to].flat().filter(isPoint);
  return way.length > 1 ? way : [event.at].filter(isPoint);
}

function isPoint(value: unknown): value is Point {
  return Number.isFinite(Object(value).x) && Number.isFinite(Object(value).y);
}

function hasFailed(event: TraceEvent): boolean {
  if (event.kind === 'executed') return event.timed_out || event.code !== 0;
  if (event.kind === 'replayed') return event.diverged !== undefined || event.truncated;
  return 'ok' in event && !event.ok;
}
