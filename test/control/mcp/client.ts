import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect } from 'vitest';
import { pageActionTools } from '../../../control/mcp/tools/page-actions.ts';
import { pageReadingTools } from '../../../control/mcp/tools/page-reading.ts';
import { tabTools } from '../../../control/mcp/tools/tabs.ts';
import { HOLM } from '../../cli/holm.ts';

/** The tools that pages.test.ts answers for. */
export const PAGE_TOOLS = [...tabTools, ...pageReadingTools, ...pageActionTools].map(({ name }) => name);

/** A real MCP client: of the server at `url`, or of a `holm mcp --stdio` of its own. */
export async function connect(url, env = {}) {
  const client = new Client({ name: 'test', version: '0' });
  const faults = [];
  client.onerror = (error) => faults.push(error);
  const stdio = {
    command: process.execPath,
    args: [HOLM, ...(env.HOLM_SERVER_URL ? [] : ['--local']), 'mcp', '--stdio'],
    env: { ...process.env, ...env },
  };
  const headers = env.HOLM_SERVER_TOKEN ? { authorization: `Bearer ${env.HOLM_SERVER_TOKEN}` } : {};
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } })
      : new StdioClientTransport(stdio),
  );
  const called = new Set();

  async function call(name, args = {}, options = {}) {
    called.add(name);
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    const parts = (type) => result.content.filter((part) => part.type === type);
    return {
      ...result,
      text: parts('text')
        .map(({ text }) => text)
        .join('\n'),
      images: parts('image').map(({ data }) => Buffer.from(data, 'base64')),
    };
  }

  async function ok(...request) {
    const result = await call(...request);
    expect(result.isError, result.text).toBe(false);
    return result;
  }

  return { client, faults, called, call, ok, [Symbol.asyncDispose]: () => client.close() };
}
