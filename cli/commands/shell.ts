import type { TerminalSize } from '../../shared/terminal.ts';
import type { HolmCommand } from '../command.ts';
import { UsageError } from '../exit.ts';
import { passOn } from '../output.ts';
import { OWN_FAILURE, type PlaceFlags, withPlace } from './exec.ts';

function ownSize(): TerminalSize {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

export function addShell(program: HolmCommand): void {
  const shell = program
    .add(
      'shell',
      `Open a terminal in a box, and exit with its program's code.\nThe exit code is ${OWN_FAILURE} when holm itself fails.`,
    )
    .takes('screen')
    .withCommandLine(OWN_FAILURE)
    .usage('<box> [-- <command...>]')
    .argument('[command...]', 'what to run there (default: bash)')
    .examples('holm shell box_3f', 'holm shell box_3f -- top');
  withPlace(shell).run(async (session, argv: string[], { cwd, env }: PlaceFlags) => {
    const { stdin, stdout } = process;
    if (!stdin.isTTY)
      throw new UsageError('Standard input is not a terminal. For a script or a pipe, use "holm exec".');
    const { Terminal } = await import('../../shared/sdk/terminal.ts');
    const input = { argv: argv.length > 0 ? argv : undefined, cwd, env, ...ownSize() };
    const terminal = new Terminal(session, {
      input,
      box: session.box,
      screen: session.settings.screen,
      output: passOn,
    });
    stdout.on('resize', () => terminal.resize(ownSize()));
    stdin.setRawMode(true).on('data', (keys) => {
      stdin.pause();
      void terminal.write(keys).then(() => stdin.resume());
    });
    const code = await terminal.exited.finally(() => stdin.setRawMode(false));
    return { json: { code }, exit_code: code };
  });
}
