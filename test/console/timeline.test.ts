import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { HolmError } from '../../shared/errors.ts';
import { timelineFile } from '../../shared/sdk/trace.ts';
import { MAX_FILE_BYTES } from '../../shared/timeline/file.ts';
import { Steps } from '../../shared/timeline/steps.ts';
import { scratchFolder } from '../cli/holm.ts';
import { CHROMIUM, sharedPerson } from '../viewer/person.ts';
import { frameIn, selectedIn } from './reader.ts';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

const hashOf = (number) => String(number).padStart(64, '0');
const frame = (number, screen = 0) => ({ event: { kind: 'frame', screen }, frame: hashOf(number) });
const click = (screen = 0) => ({
  event: { kind: 'acted', screen, action: { type: 'click' }, ok: true, at: { x: 0, y: 0 } },
});
const look = { event: { kind: 'looked', screen: 0, op: 'screenshot', ok: true } };
const traceOf = (parts) => parts.map((part, seq) => ({ seq, at_ms: seq * 100, actor: 'agent', ...part }));

test("a step has its own screen's frames, past looks, and knows when its frame is older than the step before", () => {
  const steps = new Steps();
  const parts = [
    frame(1),
    frame(2, 1),
    click(),
    click(1),
    look,
    frame(3),
    frame(4),
    click(),
    click(),
    frame(5, 1),
  ];
  for (const entry of traceOf(parts)) steps.add(entry);
  const clicks = steps.all.filter(({ is_look }) => !is_look);
  expect(clicks.map(({ before, after, unseen }) => [Number(before), after && Number(after), unseen])).toEqual(
    [
      [1, 4, undefined],
      [2, 5, undefined],
      [4, undefined, undefined],
      [4, undefined, 7],
    ],
  );
});

test('a frame that cannot be read fails the file, unless it is only no longer kept', async () => {
  const failing = (code) =>
    timelineFile({
      box: 'box_a',
      entries: traceOf([frame(1)]),
      readFrame: () => Promise.reject(new HolmError(code, 'No.')),
    });
  await expect(failing('unavailable')).rejects.toMatchObject({ code: 'unavailable' });
  expect((await failing('not_found')).left_out).toEqual({ entries: 0, frames: 0 });
});

test('entries that alone are too many for the file are left out too, oldest first', async () => {
  const ran = (_, number) => ({
    event: { kind: 'executed', argv: [`<${number}>`, 'é'.repeat(5000)], code: 0 },
  });
  const { html, lacks } = await timelineFile({
    box: 'box_a',
    entries: traceOf(Array.from({ length: 3000 }, ran)),
  });
  expect(Buffer.byteLength(html)).toBeLessThan(MAX_FILE_BYTES);
  expect([html.includes('\\u003c0>'), html.includes('\\u003c2999>')]).toEqual([false, true]);
  expect(lacks).toMatch(/leaves out the oldest \d+ entries\.$/);
});

describe.skipIf(!CHROMIUM)('in a browser', () => {
  const visit = sharedPerson();
  const path = join(scratchFolder(), 'long.html');

  test('a file of 10,000 entries keeps its newest frames, says so, and draws only the steps in sight', async () => {
    const entries = traceOf(
      Array.from({ length: 10_000 }, (_, seq) => (seq % 10 === 0 ? frame(seq) : click())),
    );
    // A decoder stops at the end of a PNG.
    const png = Buffer.concat([PIXEL, randomBytes(50_000)]);
    const { html, left_out } = await timelineFile({ box: 'box_a', entries, readFrame: async () => png });
    expect(Buffer.byteLength(html)).toBeLessThanOrEqual(MAX_FILE_BYTES);
    expect(Buffer.byteLength(html)).toBeGreaterThan(0.99 * MAX_FILE_BYTES);
    await writeFile(path, html);

    const page = await visit(pathToFileURL(path).href);
    await page
      .getByText(`To stay under 25 MB, the file leaves out the oldest ${left_out.frames} frames.`)
      .waitFor();
    await page.getByText('This frame is not in the file.').waitFor();
    await page.keyboard.press('End');
    await page.keyboard.press('ArrowUp');
    expect(await selectedIn(page)).toMatch(/^9998/);
    expect(page.url()).toMatch(/#\/step\/9998$/);
    await frameIn(page).waitFor();
    await page.getByText('This frame is older than step 9997').waitFor();
    expect(await page.getByRole('option').count()).toBeLessThan(40);
    expect(page.faults).toEqual([]);
  });
});
