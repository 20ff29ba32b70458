import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const PROGRAM = createRequire(import.meta.url).resolve('agent-browser/bin/agent-browser.js');

/** agent-browser on a DevTools address. Its daemon has a home of its own, and ends when this is disposed of. */
export function agentBrowser(address: string) {
  const home = mkdtempSync(join(tmpdir(), 'holm-ab-'));
  const env = { PATH: process.env.PATH, HOME: home, AGENT_BROWSER_IDLE_TIMEOUT_MS: '120000' };
  const command = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(process.execPath, [PROGRAM, ...args], { env, cwd: home })).stdout;
  return {
    run: (...args: string[]) => command('--cdp', address, ...args),
    async [Symbol.asyncDispose]() {
      await command('close').finally(() => rmSync(home, { recursive: true, force: true }));
    },
  };
}
