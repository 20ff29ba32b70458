import { type RawCall, streams } from '../../shared/call.ts';
import type { Bearer } from './access.ts';

/** A terminal can stay open for days, so a call that streams ends at its first piece after a revocation. */
export function revocable(call: RawCall, { confirm }: Bearer): RawCall {
  if (!confirm || !streams(call)) return call;
  const { body, output, signal } = call;
  const revoked = new AbortController();
  const check = (): Promise<void> =>
    confirm().catch((error) => {
      revoked.abort(error);
      throw error;
    });
  async function* checked(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const piece of pieces) yield await check().then(() => piece);
  }
  return {
    ...call,
    signal: signal ? AbortSignal.any([signal, revoked.signal]) : revoked.signal,
    body: body && checked(body),
    // Some producers do not wait for their sink, so a refusal reaches them through the signal alone.
    output:
      output &&
      ((channel, bytes) =>
        check().then(
          () => output(channel, bytes),
          () => {},
        )),
  };
}
