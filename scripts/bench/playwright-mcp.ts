import { spawn } from 'node:child_process';
import { PassThrough } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Computer } from '../../index.ts';
import { FIRST_DEBUGGING_PORT } from '../../shared/screen-layout.ts';

// It runs inside the box, next to Chromium, so that it too crosses the link once for each call.
// From outside, each of its many DevTools commands would pay for holm's relay.

const PACKAGES = ['@playwright/mcp', 'playwright', 'playwright-core'];
const LONGEST_EXEC_MS = 600_000;

export async function installPlaywrightMcp(computer: Computer): Promise<void> {
  const tar = spawn('tar', ['-c', ...PACKAGES.map((name) => `node_modules/${name}`)]);
  const { code, stderr } = await computer.exec(['tar', '-x', '-C', '/tmp'], { stdin: tar.stdout });
  if (code !== 0) throw new Error(`@playwright/mcp could not be copied into the box: ${stderr}`);
}

/** Starts it. It runs until the box is removed, or for ten minutes. */
export function startPlaywrightMcp(computer: Computer, flags: string[]): Transport {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  // The SDK's only transport over a given pair of streams. It has nothing of a server but the name.
  const transport = new StdioServerTransport(stdout, stdin);
  const endpoint = `http://127.0.0.1:${FIRST_DEBUGGING_PORT}`;
  computer
    .exec(['node', '/tmp/node_modules/@playwright/mcp/cli.js', '--cdp-endpoint', endpoint, ...flags], {
      stdin,
      timeout_ms: LONGEST_EXEC_MS,
      output: (channel, bytes) => void (channel === 'stdout' ? stdout : process.stderr).write(bytes),
    })
    // However it ends, the calls that wait for it fail with the closed transport.
    .catch(() => {})
    .then(() => transport.close());
  return transport;
}
