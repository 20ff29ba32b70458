import { CALL_OVER, HolmError } from '../../shared/errors.ts';
import { framed, Unframer } from '../../shared/link/framing.ts';
import { DONE, MAX_PASTE_BYTES, type News } from '../../shared/viewer/news.ts';
import type { ViewerPass } from '../../shared/viewer/pass.ts';
import type { ScreenContext } from '../handler.ts';
import { rightOf } from './admission.ts';

/** Keeps a viewer's page up to date, until it leaves or its link ends. `finish` is for its Done button. */
export async function follow(
  pass: ViewerPass,
  context: ScreenContext,
  finish: () => Promise<unknown>,
): Promise<Record<string, never>> {
  const { body, output, custody, deadline, desktop } = context;
  if (!body || !output) throw new HolmError('bad_request', 'A viewer streams both ways.');
  const tell = (news: News): void | Promise<void> =>
    output('stdout', framed(Buffer.from(JSON.stringify(news))));
  const hasControl = (): boolean => rightOf(pass, custody) === 'control';

  const tellState = async (): Promise<void> => {
    for (;;) {
      const change = custody.bell.next();
      const { takeover, watching } = custody.viewers;
      const shown = takeover && { kind: takeover.kind, message: takeover.message };
      await tell({ state: { takeover: shown, may: rightOf(pass, custody), watching } });
      await deadline.race(change);
    }
  };
  const tellCopies = async (): Promise<void> => {
    for (;;) {
      await deadline.race(desktop.clipboard.copies.next());
      if (!hasControl()) continue;
      const copied = await desktop.display.selections.read('clipboard', deadline).catch(() => '');
      if (copied && copied.length <= MAX_PASTE_BYTES && hasControl()) await tell({ copied });
    }
  };
  const tellPointer = async (): Promise<void> => {
    const { pointer } = desktop.display;
    const isWatching = (): boolean => rightOf(pass, custody) === 'view';
    for (;;) {
      const change = isWatching() && pointer.moves ? pointer.moves.next() : custody.bell.next();
      const at = pointer.moves && (await pointer.position());
      if (at && isWatching()) await tell({ pointer: at });
      await deadline.race(change);
    }
  };
  const listen = async (): Promise<void> => {
    const messages = new Unframer(DONE.length);
    for await (const piece of body) {
      for (const message of messages.take(piece))
        if (message.toString() === DONE && hasControl()) await finish();
    }
  };
  await deadline
    .race(Promise.race([tellState(), tellCopies(), tellPointer(), listen()]))
    .finally(() => deadline.abort(CALL_OVER));
  return {};
}
