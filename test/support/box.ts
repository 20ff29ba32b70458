import { afterAll, beforeAll } from 'vitest';
import { Computer } from '../../index.ts';
import { nativeDesktop } from './native.ts';
import { ON_WAYLAND } from './server.ts';

/** Launches a box with no server, and with no network unless the spec asks for one. */
export function launchBox(options = {}) {
  const spec = { ...options.spec, policy: { network: false, ...options.spec?.policy } };
  if (!ON_WAYLAND) return Computer.launch({ server: null, ...options, spec });
  // Wayland has one test image.
  const { placement, spec: native } = nativeDesktop(spec.desktop);
  return Computer.launch({
    server: null,
    ...options,
    spec: { ...spec, ...native },
    placement: { ...placement, ...options.placement },
  });
}

/** One box for all the tests of a file or a describe block. Call the result in a test to get its Computer. */
export function sharedBox(options = {}) {
  let computer;
  beforeAll(async () => {
    computer = await launchBox(options);
  });
  afterAll(() => computer?.[Symbol.asyncDispose]());
  return () => computer;
}
