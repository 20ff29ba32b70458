import { type McpServer, ResourceNotFoundError } from '@modelcontextprotocol/server';
import type { Transport } from '../../shared/call.ts';
import { builtPage } from '../viewer/page.ts';

// The live screen as an MCP App. ChatGPT reads the same facts under keys of its own.

const DESCRIPTION = "A box's live screen. The user can watch it, take over, give back and record.";

const RESOURCE = {
  uri: 'ui://holm/screen.html',
  name: 'screen',
  description: DESCRIPTION,
  mimeType: 'text/html;profile=mcp-app',
};

/** With no server, each box has a loopback port of its own, which is not known when a host reads the page. */
const ANY_FORWARDER = 'http://127.0.0.1:*';

const CALLED_BY_PAGE = { 'openai/widgetAccessible': true };

function showsPage(invoking: string, invoked: string): Record<string, unknown> {
  return {
    ui: { resourceUri: RESOURCE.uri },
    'openai/outputTemplate': RESOURCE.uri,
    'openai/toolInvocation/invoking': invoking,
    'openai/toolInvocation/invoked': invoked,
    ...CALLED_BY_PAGE,
  };
}

/** The `_meta` of the tools that have to do with the page, by their names. */
export const TOOL_META: Record<string, Record<string, unknown>> = {
  launch_box: showsPage('Opening a box', 'The box is open'),
  open_screen: showsPage('Opening the screen', 'The screen is live'),
  hand_over: showsPage('Handing the screen over', 'The screen is yours'),
  reclaim_screen: CALLED_BY_PAGE,
  record: CALLED_BY_PAGE,
  screen_status: { ui: { visibility: ['app'] }, 'openai/visibility': 'private', ...CALLED_BY_PAGE },
};

export function addApp({ server }: McpServer, transport: Pick<Transport, 'invoke'>): void {
  async function resourceMeta(signal: AbortSignal): Promise<Record<string, unknown>> {
    const origin =
      (await transport.invoke({ op: 'viewer_origin', input: {}, signal })).origin ?? ANY_FORWARDER;
    const domains = [origin, origin.replace(/^http/, 'ws')];
    return {
      ui: { csp: { connectDomains: domains }, prefersBorder: true },
      'openai/widgetCSP': { connect_domains: domains, resource_domains: [] },
      'openai/widgetPrefersBorder': true,
      'openai/widgetDescription': DESCRIPTION,
    };
  }

  server.registerCapabilities({ resources: {} });
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/list', async (_, { mcpReq }) => ({
    // Hosts list as they start, and must not give up on holm because its server is down just then.
    resources: [{ ...RESOURCE, _meta: await resourceMeta(mcpReq.signal).catch(() => undefined) }],
  }));
  server.setRequestHandler('resources/read', async ({ params }, { mcpReq }) => {
    const { uri, mimeType } = RESOURCE;
    if (params.uri !== uri) throw new ResourceNotFoundError(params.uri, `The only resource is ${uri}.`);
    return {
      contents: [{ uri, mimeType, text: builtPage('app').html, _meta: await resourceMeta(mcpReq.signal) }],
    };
  });
}
