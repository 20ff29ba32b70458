import { BOOT_VARIABLE, Boot } from '../shared/boot.ts';
import { parse } from '../shared/parse.ts';

/** What the runtime has told this box about itself. */
export function readBoot(): Boot {
  return parse(Boot, JSON.parse(process.env[BOOT_VARIABLE] ?? '{}'), BOOT_VARIABLE);
}
