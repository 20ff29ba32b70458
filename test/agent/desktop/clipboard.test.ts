import { expect, test } from 'vitest';
import { sharedBox } from '../../support/box.ts';
import { showPage } from '../../support/page.ts';

const box = sharedBox();
const TEXT = 'Grüße, 世界 😀\nline two';

test('the two selections start empty, and are kept apart', async () => {
  expect(await box().clipboard()).toBe('');
  await box().setClipboard(TEXT);
  await box().setClipboard('other', { selection: 'primary' });
  await expect(box().setClipboard('half \ud83d')).rejects.toThrow(/half a character/);
  expect(await box().clipboard()).toBe(TEXT);
  expect(await box().clipboard({ selection: 'primary' })).toBe('other');
});

test('a paste gets the text that was set before it, not after', async () => {
  const page = await showPage(box(), '<textarea autofocus oninput="report(this.value)"></textarea>');
  await box().batch([
    { type: 'clipboard', text: TEXT },
    { type: 'press', chord: 'ctrl+v' },
    { type: 'clipboard', text: 'later' },
  ]);
  await expect.poll(page.reports).toEqual([TEXT]);
});

test('a read straight after ctrl+c sees the copy, even from a slow page', async () => {
  const slow = 'oncopy="for (const end = Date.now() + 250; Date.now() < end; );"';
  await showPage(box(), `<textarea autofocus ${slow}></textarea>`);
  for (const text of ['first 世界', 'second 😀']) {
    const { results } = await box().batch([
      { type: 'press', chord: 'ctrl+a' },
      { type: 'type', text },
      { type: 'press', chord: 'ctrl+a' },
      { type: 'press', chord: 'ctrl+c' },
      { type: 'clipboard' },
      { type: 'clipboard', selection: 'primary' },
    ]);
    expect(results.slice(-2).map(({ out }) => out.saw.text)).toEqual([text, text]);
  }
});

test('megabytes go both ways', async () => {
  const page = await showPage(
    box(),
    `<textarea autofocus></textarea><script>let text;
    document.onpaste = (event) => { event.preventDefault(); text = event.clipboardData.getData('text'); report(text.length); };
    document.oncopy = (event) => { event.preventDefault(); event.clipboardData.setData('text/plain', text + '!'); report('copied'); };</script>`,
  );
  const text = Array.from({ length: 300_000 }, (_, index) => `${index}世😀`).join('');
  await box().setClipboard(text);
  await box().press('ctrl+v');
  await expect.poll(page.reports).toEqual([text.length]);
  await box().press('ctrl+c');
  await expect.poll(page.reports).toContain('copied');
  await expect.poll(async () => (await box().clipboard()) === `${text}!`).toBe(true);
});

test('an owner that does not answer is a timeout, not empty text', async () => {
  await showPage(box(), '<textarea autofocus>kept</textarea>');
  await box().press(['ctrl+a', 'ctrl+c']);
  expect(await box().clipboard()).toBe('kept');
  const signal = (name) => box().exec(['sh', '-c', `kill -${name} $(pgrep -o -x chromium)`]);
  await signal('STOP');
  try {
    await expect(box().clipboard()).rejects.toMatchObject({
      code: 'timeout',
      message: expect.stringMatching(/not answering/),
    });
  } finally {
    await signal('CONT');
  }
  expect(await box().clipboard()).toBe('kept');
});

test('an X11 terminal pastes what was set, and its selection can be read', async () => {
  const terminal = box().exec(['xterm', '-e', 'sh', '-c', 'echo chosen; head -n 1 > /tmp/pasted']);
  const { at } = await box().windows.waitFor('xterm');
  await box().doubleClick({ x: at.x + 12, y: at.y + 8 });
  await expect.poll(() => box().clipboard({ selection: 'primary' })).toBe('chosen');
  await box().setClipboard('Grüße 世界\n', { selection: 'primary' });
  await box().press('shift+Insert');
  await terminal;
  expect(await box().files.readText('/tmp/pasted')).toBe('Grüße 世界\n');
});
