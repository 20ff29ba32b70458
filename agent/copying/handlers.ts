import { Deadline } from '../../shared/deadline.ts';
import { HolmError } from '../../shared/errors.ts';
import type { copyingOps } from '../../shared/ops/copying.ts';
import type { Box } from '../box.ts';
import type { Handlers } from '../handler.ts';
import type { Screen } from '../screens/screen.ts';
import { pack } from './pack.ts';
import { removeOthersRecords } from './records.ts';
import { unpack } from './unpack.ts';

/** Less than a pause waits for its agent. */
const PAUSE_WAITS_MS = 2500;

export function copyingHandlers({ boot, screens }: Box): Handlers<keyof typeof copyingOps> {
  return {
    async pack_luggage(_input, { deadline }) {
      await packAll(screens, deadline);
      return {};
    },

    async unpack_luggage({ required }, { deadline }) {
      removeOthersRecords(boot.id);
      const unpacking = screens.map(async (screen) => {
        const contents = screen.luggage.inherited;
        if (!contents && required) {
          const fault = `The copy came without the tabs and cookies of screen ${screen.number}`;
          throw new HolmError('failed', `${fault}: the source's agent may have restarted. Fork again.`);
        }
        if (!contents) return;
        const session = await screen.session(deadline);
        await session.guard(deadline, () => unpack(session.browser, contents, deadline));
        screen.luggage.discard();
        session.desktop.expectDrawing();
      });
      await Promise.all(unpacking);
      return {};
    },
  };
}

/** A paused agent cannot be asked, so it packs beforehand. Where it has not, the fork is refused and says so. */
export async function packForPause(screens: Screen[]): Promise<void> {
  for (const { luggage } of screens) luggage.discard();
  if (screens.some(({ custody }) => custody.isPrivate)) return;
  using deadline = new Deadline(PAUSE_WAITS_MS, 'Packing');
  await packAll(screens, deadline).catch(() => {});
}

async function packAll(screens: Screen[], deadline: Deadline): Promise<void> {
  const packing = screens.map(async (screen) => {
    const session = await screen.session(deadline);
    await session.guard(deadline, async () => {
      await session.desktop.settleDevices(deadline);
      screen.luggage.keep(await pack(session.browser, deadline));
    });
  });
  await Promise.all(packing);
}
