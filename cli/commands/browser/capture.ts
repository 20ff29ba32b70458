import { Option } from 'commander';
import { HolmError } from '../../../shared/errors.ts';
import type { Input } from '../../../shared/ops/table.ts';
import { printed } from '../../../shared/page-text/account.ts';
import { ofPicture } from '../../../shared/page-text/readings.ts';
import type { HolmCommand } from '../../command.ts';
import { UsageError } from '../../exit.ts';
import { save } from '../../output.ts';
import { whole } from '../../values.ts';
import { type PageFlags, pageVerb, VIEW } from './page-command.ts';

type ShotFlags = Input<'page_screenshot'>;

interface PdfFlags extends PageFlags {
  landscape?: boolean;
  background: boolean;
  inBox?: boolean;
}

export function addCapture(browser: HolmCommand): void {
  pageVerb(browser, 'screenshot', 'Save an image of the page alone, and print its path.')
    .argument('[file]', 'where to save it, or - for standard output (default: page.png or page.jpg)')
    .option('--full', 'all that scrolls, not only what is in view')
    .addOption(
      new Option(
        '--format <format>',
        "(default: what the file's name says; else png, or jpeg with --full)",
      ).choices(['png', 'jpeg']),
    )
    .option('--quality <n>', 'of a JPEG, from 1 to 100 (default: 70)', whole)
    .option('--annotate', "draw each control's reference")
    .option('--top <pixels>', 'with --full, start this far down', whole)
    .examples('holm browser box_3f screenshot page.png --annotate', 'holm browser box_3f screenshot --full')
    .run(async (session, file: string | undefined, flags: ShotFlags) => {
      const { full, format = formatOf(file), quality, annotate, top, tab } = flags;
      if (top !== undefined && !full) throw new UsageError('--top goes with --full.');
      const picture = await session.call('page_screenshot', { full, format, quality, annotate, top, tab });
      const { image, ...facts } = picture;
      const { lines, remarks } = printed(ofPicture(picture, VIEW), false);
      const status = [...lines, ...remarks];
      const path = file ?? (picture.format === 'png' ? 'page.png' : 'page.jpg');
      if (path === '-') return { json: picture, raw: image, status };
      await save(path, image, 'screenshot');
      return { json: { path, ...facts }, lines: [path], status };
    });

  pageVerb(browser, 'pdf', "Print the page to a PDF, with text as text, and print the file's path.")
    .argument('[file]', 'where to save it, or - for standard output', 'page.pdf')
    .option('--landscape', 'turn the paper')
    .option('--no-background', 'leave out background colors and images')
    .option('--in-box', 'the path is in the box')
    .examples('holm browser box_3f pdf page.pdf --landscape')
    .run(async (session, file: string, { landscape, background, inBox, tab }: PdfFlags) => {
      const path = inBox ? file : undefined;
      const result = await session.call('page_pdf', { landscape, no_background: !background, path, tab });
      const { pdf, ...facts } = result;
      const status = [`${facts.bytes} bytes.`, ...printed({ ...facts, lines: [] }, false).remarks];
      if (facts.path !== undefined) return { json: facts, lines: [facts.path], status };
      if (!pdf) throw new HolmError('internal', 'The box sent no PDF.');
      if (file === '-') return { json: result, raw: pdf, status };
      await save(file, pdf, 'PDF');
      return { json: { ...facts, path: file }, lines: [file], status };
    });
}

function formatOf(file = ''): ShotFlags['format'] {
  if (/\.png$/i.test(file)) return 'png';
  return /\.jpe?g$/i.test(file) ? 'jpeg' : undefined;
}
