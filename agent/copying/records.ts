import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BOX_PATHS } from '../../shared/boot.ts';

const RECORD = /\.jsonl$|^deadline\.json$/;

/** Each names its box on its first line. Another box's is never used, but would lie there until replaced. */
export function removeOthersRecords(box: string): void {
  for (const name of readdirSync(BOX_PATHS.state).filter((each) => RECORD.test(each))) {
    const path = join(BOX_PATHS.state, name);
    const [header = ''] = readFileSync(path, 'utf8').split('\n', 1);
    if (!header.includes(box)) rmSync(path);
  }
}
