import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Each file has a desktop of its own, and two of those fill two cores.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
