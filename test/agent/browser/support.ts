import { expect } from 'vitest';

/** For an action that is expected to be refused, so that the test does not sit out the default wait. */
export const SOON = { within_ms: 300 };

/** Asserts that a call fails with this code, and with a message that has all of these. */
export async function refused(call, code, ...words) {
  const error = await call.then(
    (result) => expect.unreachable(`It succeeded: ${JSON.stringify(result)}`),
    (thrown) => thrown,
  );
  for (const word of words) expect(error.message).toMatch(word);
  expect(error.code, error.message).toBe(code);
  return error;
}

export const labels = (elements) => elements.map(({ label, text }) => label ?? text);

/** A script that notes each click in `clicks`, by its target's id or text. */
export const CLICKS = `<script>
clicks = [];
addEventListener('click', (e) => e.isTrusted && clicks.push(e.composedPath()[0].id || e.composedPath()[0].textContent));
</script>`;
