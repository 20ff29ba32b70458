import type { HolmCommand } from '../command.ts';
import { passOn } from '../output.ts';
import { secondsAsMs, variables } from '../values.ts';

/** As with `timeout` and `docker run`, this code means that the wrapper failed, not the command. */
export const OWN_FAILURE = 125;

export interface PlaceFlags {
  cwd?: string;
  env?: Record<string, string>;
}

export function withPlace(command: HolmCommand): HolmCommand {
  return command
    .option('--cwd <dir>', 'where to run it (default: the home folder)')
    .option('--env <NAME=VALUE>', 'set a variable; repeat it for more', variables);
}

export function addExec(program: HolmCommand): void {
  const exec = program
    .add(
      'exec',
      'Run a command in a box, and exit with its code.\nThere is no shell. Standard input is passed on ' +
        `unless it is a terminal. The exit code is 124 after a timeout, and ${OWN_FAILURE} when holm itself fails.`,
    )
    .takes('screen')
    .withCommandLine(OWN_FAILURE)
    .usage('<box> -- <command...>')
    .argument('<command...>', "a program and its arguments; holm's options go before it")
    .option('--timeout <seconds>', 'end it after this long (default: 120, at most 600)', secondsAsMs)
    .examples(
      'holm exec box_3f -- ls -l /tmp',
      "holm exec box_3f --env WHO=you -- sh -c 'echo hello $WHO'",
      'tar c src | holm exec box_3f --cwd /tmp -- tar x',
    );
  withPlace(exec).run(
    async (session, argv: string[], { timeout, cwd, env }: PlaceFlags & { timeout?: number }) => {
      const ran = await session.call(
        'exec',
        { argv, timeout_ms: timeout, cwd, env },
        { body: process.stdin.isTTY ? undefined : process.stdin, output: session.json ? undefined : passOn },
      );
      return {
        json: ran,
        status: [
          ran.timed_out && 'holm: The command ran out of time. --timeout allows up to 600 seconds.',
          ran.cut && 'holm: The output is cut. Without --json it streams, with no limit.',
        ],
        exit_code: ran.code,
      };
    },
  );
}
