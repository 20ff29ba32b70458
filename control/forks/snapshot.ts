import { HolmError } from '../../shared/errors.ts';
import type { Box } from '../../shared/ops/boxes.ts';
import type { Parsed } from '../../shared/ops/table.ts';
import type { Context } from '../handlers.ts';

/** Opens a copy of the box that `context` names. `request` is what the copy is launched with. */
export async function forkBySnapshot(_request: Parsed<'launch'>, { fleet, id }: Context): Promise<Box> {
  const { entry } = await fleet.directory.living(id);
  throw new HolmError('unsupported', `The runtime "${entry.name}" cannot copy a box. Fork by replay.`, {
    status: 501,
  });
}
