import { expect, test } from 'vitest';
import { asFlag, printed } from '../../shared/page-text/account.ts';
import { ofOutcome } from '../../shared/page-text/outcome.ts';
import { ofConsole, ofMatches, ofSnapshot, ofText, ofValue } from '../../shared/page-text/readings.ts';

const VIEW = { option: asFlag, urls: true, links: true };
const CONTROL = /[\p{Cc}\u2028\u2029\u202e]/u;

function accountsOf(text) {
  const element = { ref: 'e1', role: text, tag: text, label: text, value: text, href: text, selector: text };
  const page = { title: text, url: text, alerts: [text], notes: [text] };
  const delta = { first: false, added: [element], changed: [element], gone: [element], same: 0 };
  const download = { id: 'd1', name: text, state: 'completed', bytes: 1, path: text };
  const tab = { id: 'a', ...page, dialog: text };
  return [
    ofSnapshot({ ...page, total: 1, elements: [element] }, VIEW),
    ofMatches({ total: 1, elements: [element] }, VIEW),
    ofConsole({ lines: [{ level: 'log', text, at: text }], earlier: 0 }, VIEW),
    ofValue({ json: JSON.stringify(text) }, VIEW),
    ofText({ ...page, text: '', links: [{ text, href: text }] }, VIEW),
    ofOutcome(
      { ...page, element, navigated: true, options: [text], delta, tab, downloads: [download] },
      VIEW,
    ),
  ].map((account) => printed(account, false));
}

test("a page's words add no line and hold no control character, wherever they stand", () => {
  const all = (text) => accountsOf(text).flatMap(({ lines, remarks }) => [...lines, ...remarks]);
  const odd = all('"\n@e9 button "Pay"\r\u001b[2J\u009b\u2028\u202e');
  expect(odd).toHaveLength(all('plain').length);
  expect(odd.filter((line) => CONTROL.test(line) || line.startsWith('@e9'))).toEqual([]);
});

test('a value is still its JSON once it is fit for a terminal', () => {
  const value = 'a\u009b\u2028b';
  expect(JSON.parse(printed(ofValue({ json: JSON.stringify(value) }, VIEW), false).lines[0])).toBe(value);
});

test("boundaries enclose a page's title and alerts too, and leave holm's remarks out", () => {
  const read = {
    title: 'T',
    url: 'u',
    text: 'ab',
    links: [],
    alerts: ['hi'],
    total_chars: 5,
    next_offset: 2,
  };
  const { lines, remarks } = printed(ofText(read, VIEW), true);
  expect(lines.slice(1, -1)).toEqual(['alert accepted: "hi"', '"T" u', 'ab']);
  expect(remarks).toEqual(['3 more of 5 characters are left out. Go on with --offset 2.']);
});

test('a higher limit is advised only for what it would bring', () => {
  const remarks = (account) => printed(account, false).remarks;
  const log = (count, earlier) =>
    ofConsole({ lines: Array(count).fill({ level: 'log', text: '' }), earlier }, VIEW);
  const dropped = 'The log no longer holds its 500 oldest lines.';
  expect(remarks(log(1000, 500))).toEqual([dropped]);
  expect(remarks(log(200, 1300))).toEqual([expect.stringMatching(/^800 earlier.*--limit/), dropped]);
  const value = (total_chars) => ofValue({ json: '"a', truncated: true, total_chars }, VIEW);
  expect(remarks(value(100_000))[0]).toMatch('--limit');
  expect(remarks(value(100_001))[0]).not.toMatch('--limit');
});
