import { expect, test } from 'vitest';
import { bareBox, runtimeNamed } from '../conformance/bare-box.ts';
import { RUNTIMES } from '../support/runtimes.ts';

test('a call that needs a missing feature names it, alone and in a batch', async () => {
  await using box = await bareBox(runtimeNamed(RUNTIMES[0]));
  const lacking = (feature) => ({ code: 'unsupported', message: expect.stringContaining(`"${feature}"`) });
  await expect(box.call('start_recording')).rejects.toMatchObject(lacking('video'));
  await expect(box.call('press_widget', { node: { query: 'OK' } })).rejects.toMatchObject(
    lacking('accessibility'),
  );
  const { results } = await box.call('batch', { actions: [{ type: 'on_node', what: { op: 'tree' } }] });
  expect(results[0].error).toMatchObject(lacking('accessibility'));
});
