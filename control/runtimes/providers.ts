import { z } from 'zod';
import { parse } from '../../shared/parse.ts';
import { stateFolder } from '../state-folder.ts';
import { bubblewrapRuntime } from './bubblewrap/bubblewrap.ts';
import { dockerRuntime } from './docker/docker.ts';
import type { Runtime } from './runtime.ts';
import { CommonFields } from './runtimes-file.ts';

/** Makes a runtime from its table in the runtimes file. `where` names that table in an error. */
type Provider = (
  table: unknown,
  where: string,
  env: NodeJS.ProcessEnv,
) => { fields: CommonFields; runtime: Runtime };

const DockerFields = CommonFields.extend({
  isolation: z.string().optional(),
  base_image: z.string().optional(),
  build_network: z.string().optional(),
  context: z.string().optional(),
});

/** In order of preference: with no default set, a box goes to the first that answers. */
export const PROVIDERS: Record<string, Provider> = {
  docker(table, where) {
    const fields = parse(DockerFields, table, where);
    return { fields, runtime: dockerRuntime(fields) };
  },
  bubblewrap(table, where, env) {
    return { fields: parse(CommonFields, table, where), runtime: bubblewrapRuntime(stateFolder(env)) };
  },
};
