import { wholeTrace } from '../../shared/sdk/trace.ts';
import { spellEntry } from '../../shared/spell-trace.ts';
import type { HolmCommand } from '../command.ts';
import { UsageError } from '../exit.ts';
import { type Reply, save } from '../output.ts';
import type { Session } from '../session.ts';
import { whole } from '../values.ts';

interface TraceFlags {
  after?: number;
  frame?: string;
  out?: string;
}

export function addTrace(program: HolmCommand): void {
  program
    .add(
      'trace',
      'Show what was done to a box, and by whom.\nWith holmd, it can be read after the box has gone.',
    )
    .takes('box')
    .option('--after <seq>', 'only later entries', whole)
    .option('--frame <hash>', "save one of the trace's frames")
    .option('--out <file>', 'where --frame saves it (default: frame.png)')
    .examples('holm trace box_3f', 'holm trace box_3f --after 40 --json')
    .run(async (session, { after, frame, out }: TraceFlags) => {
      if (frame !== undefined) return saveFrame(session, frame, out ?? 'frame.png');
      if (out !== undefined) throw new UsageError('--out goes with --frame.');
      const entries = await wholeTrace((page) => session.call('trace', page), after);
      return { json: { entries }, lines: entries.map(spellEntry) };
    });
}

async function saveFrame(session: Session, hash: string, path: string): Promise<Reply> {
  const { png } = await session.call('trace_frame', { hash });
  await save(path, png, 'frame');
  return { json: { path, bytes: png.length }, lines: [path] };
}
