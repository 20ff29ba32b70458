import { HolmError } from '../../shared/errors.ts';
import type { Out } from '../../shared/ops/batch.ts';
import type { Input, Output } from '../../shared/ops/table.ts';
import type { HolmCommand } from '../command.ts';
import { cutStatus, frameStatus, holdStatus, linesOf, listingLines, matchLines } from '../describe.ts';
import { exitCodeOf, UsageError } from '../exit.ts';
import { isObject, readJsonFile } from '../json-file.ts';
import type { Reply } from '../output.ts';
import { whole } from '../values.ts';

type Batch = Input<'batch'>;

interface Flags {
  keepGoing?: boolean;
  settle?: number;
}

export function addBatch(program: HolmCommand): void {
  program
    .add(
      'batch',
      'Run many steps in one call, holding the screen throughout.\n' +
        'The exit code is that of the first step that failed, with --keep-going too.',
    )
    .takes('screen')
    .argument('[file]', 'a JSON array of actions, or a REST batch body (default: standard input)')
    .option('--keep-going', 'run the remaining steps after one fails')
    .option('--settle <ms>', 'pause this long after the last step', whole)
    .examples(
      'holm batch box_3f steps.json --keep-going',
      `echo '[{"type": "press", "chord": "ctrl+l"}, {"type": "cursor"}]' | holm batch box_3f`,
    )
    .run(async (session, path: string | undefined, { keepGoing, settle }: Flags) => {
      if (path === undefined && process.stdin.isTTY)
        throw new UsageError('Name a file of steps, or pipe one in.');
      const file = batchOf(await readJsonFile(path ?? '-', session.signal));
      const batch = {
        ...file,
        keep_going: keepGoing ?? file.keep_going,
        settle_ms: settle ?? file.settle_ms,
      };
      return replyOf(batch, await session.call('batch', batch));
    });
}

/** The control plane checks what is inside, as it does for every caller. */
function batchOf(json: unknown): Batch {
  const body = Array.isArray(json) ? { actions: json } : json;
  if (isObject(body) && Array.isArray(body.actions)) return { ...body, actions: body.actions };
  throw new HolmError(
    'bad_request',
    'A batch is a JSON array of actions, or an object with one in "actions".',
  );
}

function replyOf({ actions }: Batch, result: Output<'batch'>): Reply {
  const {
    results,
    frame,
    cursor,
    released = [],
    released_keys = [],
    holding = [],
    holding_keys = [],
  } = result;
  const lines = results.flatMap(({ index, error, out }) => [
    `${index} ${actions[index]?.type}: ${error ? `${error.code}: ${error.message}` : 'ok'}`,
    ...(out ? outLines(out).map((line) => `  ${line}`) : []),
  ]);
  if (cursor) lines.push(`cursor: ${cursor.x} ${cursor.y}`);
  if (frame) lines.push(`frame: ${outLines({ is: 'frame', saw: frame }).join(' ')}`);

  const errors = results.flatMap(({ error }) => error ?? []);
  const let_go = [...released.map((button) => `the ${button} button`), ...released_keys];
  const not_run = actions.length - results.length;
  return {
    json: result,
    lines,
    status: [
      let_go.length > 0 && `Released at the end: ${let_go.join(', ')}.`,
      ...holding.map(({ button, until_ms }) => holdStatus(`The ${button} button`, until_ms)),
      ...holding_keys.map(({ key, until_ms }) => holdStatus(`The key ${key}`, until_ms)),
      errors.length > 0 &&
        `holm: ${errors.length} of ${actions.length} steps failed, and ${not_run} did not run.`,
    ],
    exit_code: errors[0] ? exitCodeOf(errors[0]) : 0,
  };
}

function outLines({ is, saw }: Out): string[] {
  const capped = (lines: string[], cut: boolean): string[] =>
    lines.concat(cutStatus(cut, lines.length) ?? []);
  switch (is) {
    case 'frame':
      return [frameStatus(saw), saw.unchanged ? 'It is unchanged.' : '--json includes the image.'];
    case 'at':
      return [`${saw.x} ${saw.y}`];
    case 'clipboard':
      return linesOf(saw.text);
    case 'ran': {
      const ending = `exit code ${saw.code}${saw.timed_out ? ', timed out' : ''}${saw.cut ? ', output cut' : ''}`;
      return [...linesOf(saw.stdout), ...linesOf(saw.stderr), ending];
    }
    case 'file':
      return linesOf(new TextDecoder().decode(saw.contents));
    case 'listing':
      return capped(listingLines(saw), saw.cut);
    case 'found':
      return capped(matchLines(saw), saw.cut);
    case 'globbed':
      return capped(saw.paths, saw.cut);
    default:
      return [JSON.stringify(saw)];
  }
}
