import type { HolmCommand } from '../command.ts';
import { table } from '../output.ts';

export function addProfile(program: HolmCommand): void {
  const profile = program
    .add('profile', 'List and remove the browser profiles that "holm new --profile" made.')
    .examples('holm profile ls', 'holm profile rm work');

  profile
    .add('ls', 'List the profiles, each with the box that holds it.')
    .examples('holm profile ls')
    .run(async (session) => {
      const listed = await session.call('list_profiles', {});
      const rows = listed.profiles.map(({ name, runtime, holder }) => [name, runtime, holder ?? 'free']);
      return {
        json: listed,
        lines: table(['PROFILE', 'RUNTIME', 'HOLDER'], rows),
        status: [rows.length === 0 && 'There are no profiles. "holm new --profile NAME" makes one.'],
      };
    });

  profile
    .add('rm', 'Remove a profile that no box holds, with its logins.')
    .argument('<name>', 'its name')
    .option('--runtime <name>', 'needed where several have a profile of this name')
    .examples('holm profile rm work')
    .run(async (session, name: string, { runtime }: { runtime?: string }) => ({
      json: await session.call('remove_profile', { name, runtime }),
      status: ['Removed.'],
    }));
}
