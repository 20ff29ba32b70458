import type { Out } from './ops/batch.ts';
import { windowLine } from './spell-window.ts';

// What the steps on native applications read, as lines for a person or a model.

const KINDS = ['windows', 'window'] as const;

export type NativeOut = Extract<Out, { is: (typeof KINDS)[number] }>;

export function isNative(out: Out): out is NativeOut {
  return KINDS.some((kind) => kind === out.is);
}

export function nativeLines(out: NativeOut): string[] {
  switch (out.is) {
    case 'windows':
      return out.saw.length > 0 ? out.saw.map(windowLine) : ['No window is open.'];
    case 'window':
      return [out.saw ? windowLine(out.saw) : 'No window is active.'];
  }
}
