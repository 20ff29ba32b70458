import fc from 'fast-check';
import { expect, test } from 'vitest';
import { framed, Unframer } from '../../../shared/link/framing.ts';

test('messages come back whole, wherever the stream is cut', () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 40 }), (messages, size) => {
      const stream = Buffer.concat(messages.map(framed));
      const unframer = new Unframer();
      const taken = [];
      for (let at = 0; at < stream.length; at += size)
        taken.push(...unframer.take(stream.subarray(at, at + size)));
      expect(taken).toEqual(messages.map((message) => Buffer.from(message)));
    }),
  );
});

test('a length over the limit is refused before its bytes come', () => {
  expect(() => [...new Unframer().take(Buffer.alloc(4, 255))]).toThrow('over the limit');
});
