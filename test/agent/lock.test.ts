import { expect, test } from 'vitest';
import { Lock } from '../../agent/lock.ts';

test('calls get the screen one at a time, in the order they asked', async () => {
  const lock = new Lock('screen 0', 60_000);
  const events = [];
  await Promise.all(
    ['a', 'b', 'c'].map(async (name) => {
      using _turn = await lock.acquire();
      events.push(name);
      await new Promise(setImmediate);
      events.push(name);
    }),
  );
  expect(events.join('')).toBe('aabbcc');
});

test('a cancelled call leaves the queue, and takes no turn from the holder', async () => {
  const lock = new Lock('screen 0', 60_000);
  const [holding, waiting] = [new AbortController(), new AbortController()];
  const turn = await lock.acquire(holding.signal);
  const cancelled = lock.acquire(waiting.signal);
  let granted = false;
  const last = lock.acquire().then(() => (granted = true));
  waiting.abort();
  holding.abort();
  await expect(cancelled).rejects.toThrow('cancelled');
  expect(granted).toBe(false);
  turn[Symbol.dispose]();
  expect(await last).toBe(true);
});

test('a call that waits too long is refused as safe to repeat, and the lock goes on working', async () => {
  const lock = new Lock('screen 2', 5);
  const turn = await lock.acquire();
  await expect(lock.acquire()).rejects.toMatchObject({
    code: 'screen_unavailable',
    message: expect.stringContaining('screen 2'),
    retryable: true,
  });
  turn[Symbol.dispose]();
  await expect(lock.acquire()).resolves.toBeDefined();
});
