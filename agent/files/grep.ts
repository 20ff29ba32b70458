import { readdir } from 'node:fs/promises';
import { HolmError } from '../../shared/errors.ts';
import type { Handler } from '../handler.ts';
import { inBox } from './paths.ts';
import { KERNEL_FOLDERS, requireSearchable, search } from './search.ts';

const MAX_LINE_CHARS = 1000;
// grep prints "path\0line:text\n". A path may hold a newline or a colon, but never a NUL.
const SEPARATORS = [...Buffer.from('\0:\n')];
/** The parts of a pattern that match differently in bytes: non-ASCII text, a lone dot, a set or a class. */
const NEEDS_CHARACTERS = /\P{ASCII}|(?<!\\)\.(?!\*)|\[|\\[\w<>]/u;

export const grep: Handler<'grep'> = async (input, { deadline }) => {
  const path = inBox(input.path);
  await requireSearchable(path);
  const { records, cut, complaint } = await search(
    {
      argv: [
        'grep',
        ...['--recursive', '--with-filename', '--line-number', '--null', '--line-buffered'],
        ...['--no-messages', '--devices=skip', '--binary-files=without-match'],
        ...(input.ignore_case ? ['--ignore-case'] : []),
        ...(input.include ? [`--include=${input.include}`] : []),
        `--regexp=${input.pattern}`,
        '--',
        ...(await startsOf(path)),
      ],
      separators: SEPARATORS,
      limit: input.limit,
      // In UTF-8, grep takes a line of Latin-1 for binary and leaves it out.
      bytewise: !NEEDS_CHARACTERS.test(input.pattern),
    },
    deadline,
  );
  // With --no-messages, all that is left to complain about is the pattern.
  const fault = complaint.split('\n').find((line) => line !== '' && !line.includes('warning:'));
  if (fault && records.length === 0) {
    throw new HolmError(
      'bad_request',
      `The pattern is not a basic regular expression: ${fault.replace(/^grep: /, '')}.`,
    );
  }
  const matches = records.map(([path = '', line, text = '']) => ({
    path,
    line: Number(line),
    text: shorten(text),
  }));
  return { matches, cut };
};

/** grep can only exclude a folder by its name, wherever it is. So the root is searched folder by folder. */
async function startsOf(path: string): Promise<string[]> {
  if (path !== '/') return [path];
  const entries = await readdir('/', { withFileTypes: true });
  const paths = entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => `/${name}`);
  return paths.filter((each) => !KERNEL_FOLDERS.includes(each));
}

function shorten(line: string): string {
  const characters = [...line.replace(/\r$/, '')];
  return characters.slice(0, MAX_LINE_CHARS).join('') + (characters.length > MAX_LINE_CHARS ? '…' : '');
}
