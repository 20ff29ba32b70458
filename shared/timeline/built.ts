import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A page that the build has left in dist/console. */
export function builtPage(name: 'console' | 'timeline'): Promise<string> {
  // The package's own entry is in dist/, whether this code runs from there or from its source.
  const dist = dirname(createRequire(import.meta.url).resolve('holm'));
  return readFile(join(dist, 'console', `${name}.html`), 'utf8');
}
