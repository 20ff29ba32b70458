import { expect, test } from 'vitest';
import { imageChoiceOf } from '../../control/boxes/spec.ts';
import { originOf } from '../../control/runtimes/image-origin.ts';
import { catalog, launchersOf } from '../../images/apps.ts';
import { describeSystem } from '../../images/image.ts';
import { Spec } from '../../shared/ops/spec.ts';
import { parse } from '../../shared/parse.ts';

const SOURCE = { key_url: 'https://example.com/key.asc', list: 'https://example.com/apt stable main' };
const systemOf = (apps, packages = []) => describeSystem({ features: [], packages, apps });

test('the catalog is valid in a spec, and its sources need no policy', () => {
  expect(() => imageChoiceOf(parse(Spec, { apps: catalog() }, 'spec'))).not.toThrow();
});

test('an app from Debian is its packages and no more', () => {
  expect(systemOf({ gimp: {}, 'text-editor': {} })).toEqual(systemOf({}, ['mousepad', 'gimp']));
});

test('an entry with fields replaces the app of the catalog', () => {
  const apps = { gimp: { packages: ['mtpaint'], command: ['mtpaint'] } };
  expect(systemOf(apps)).toEqual(systemOf({}, ['mtpaint']));
  expect(launchersOf(apps).find(({ name }) => name === 'gimp')).toMatchObject({
    command: ['mtpaint'],
    window: {},
    settle_ms: 600,
  });
});

test('commands and window names reach neither a build nor its labels', () => {
  const text = "'\nRUN $(id)";
  const apps = { mine: { packages: ['jq'], source: SOURCE, command: [text], window: { title: text } } };
  expect(JSON.stringify(systemOf(apps))).not.toContain('$(id)');
  expect(originOf({ features: [], packages: [], apps })).not.toContain('$(id)');
});

test.each([
  { key_url: "https://example.com/'; id; '" },
  { key_url: 'https://example.com/$(id)' },
  { key_url: 'https://example.com/key\n' },
  { key_url: 'https://user:secret@example.com/key' },
  { key_url: 'http://example.com/key' },
  { key_url: 'http://127.0.0.1.example.com/key' },
  { key_url: 'file:///etc/passwd' },
  { list: '[trusted=yes] https://example.com/apt stable main' },
  { list: 'https://example.com/apt stable main\ndeb http://example.com/other ./' },
  { list: "https://example.com/apt stable' `id` '" },
  { list: 'https://example.com/apt stable \\' },
  { list: 'https://example.com/apt' },
])('the source %j is refused', (fields) => {
  const apps = { mine: { packages: ['jq'], source: { ...SOURCE, ...fields } } };
  expect(() => systemOf(apps)).toThrow(`source.${Object.keys(fields)}: must be`);
});

test.each([undefined, SOURCE])("an app's package names are checked", (source) => {
  expect(() => systemOf({ mine: { packages: ['jq; id'], source } })).toThrow('Debian package name');
});

test.each([
  [{ '../up': {} }, 'must be the name of an app'],
  [{ install: {} }, 'must be the name of an app'],
  [{ mine: { command: [] } }, 'must begin with a program'],
  [{ mine: { command: ['a\0b'] } }, 'NUL'],
  [{ mine: { window: { name: 'x' } } }, 'window'],
  [{ mine: { source: SOURCE } }, 'needs packages'],
  [{ mine: { command: Array(10).fill('x'.repeat(8000)) } }, '32768 bytes at most'],
])('bad apps are refused: %#', (apps, message) => {
  expect(() => parse(Spec, { apps }, 'spec')).toThrow(message);
});
