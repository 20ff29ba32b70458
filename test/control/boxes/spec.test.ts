import { expect, test } from 'vitest';
import { specDigest } from '../../../control/boxes/spec.ts';

test('the digest ignores how the same spec is written', () => {
  const features = ['wide_fonts', 'video', 'dock', 'accessibility', 'video'];
  expect(specDigest({})).toMatch(/^[0-9a-f]{64}$/);
  expect(specDigest({ desktop: { features }, policy: {} })).toBe(specDigest({}));
  expect(specDigest({ desktop: { width: 900, height: 700 } })).toBe(
    specDigest({ desktop: { height: 700, width: 900 } }),
  );
});

test('the digest follows what the spec says', () => {
  const specs = [
    {},
    { desktop: { width: 1280 } },
    { desktop: { features: [] } },
    { policy: { network: false } },
  ];
  expect(new Set(specs.map(specDigest)).size).toBe(specs.length);
});
