import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Asker, Transport } from '../../shared/call.ts';
import { createServer } from './server.ts';

const SESSION_HEADER = 'mcp-session-id';

export interface McpHandler {
  handle(
    request: IncomingMessage,
    response: ServerResponse,
    parsed_body: unknown,
    asker: Asker,
  ): Promise<void>;
  close(): Promise<void>;
}

/**
 * MCP over Streamable HTTP, for both protocol eras. The caller has checked who is asking.
 *
 * A client of the 2025 era cancels with a second request, which names the first by an id that other clients
 * use too. So each is given a session id, only to tell them apart: none is stored, checked or ever expires.
 */
export function mcpHandler(transport: Transport, boundaries: boolean): McpHandler {
  const running = new Map<string, AbortController>();
  const keyOf = (session: unknown, id: unknown): string => JSON.stringify([session, id]);

  function signalOf({ http, mcpReq }: ServerContext): AbortSignal {
    const call = running.get(keyOf(http?.req?.headers.get(SESSION_HEADER), mcpReq.id));
    return call ? AbortSignal.any([call.signal, mcpReq.signal]) : mcpReq.signal;
  }

  const askers = new AsyncLocalStorage<Asker>();
  const handler = createMcpHandler(() => {
    const asker = askers.getStore();
    if (!asker) throw new Error('An MCP request came from nobody.');
    return createServer({ invoke: (call) => transport.invoke({ ...call, asker }) }, boundaries, signalOf);
  });
  const serve = toNodeHandler(handler);

  return {
    async handle(request, response, body, asker) {
      const session = request.headers[SESSION_HEADER];
      if (isInitializeRequest(body)) response.setHeader(SESSION_HEADER, randomUUID());
      if (isJSONRPCNotification(body) && body.method === 'notifications/cancelled') {
        running.get(keyOf(session, body.params?.requestId))?.abort();
      }
      if (session && isJSONRPCRequest(body)) {
        const key = keyOf(session, body.id);
        running.set(key, new AbortController());
        response.once('close', () => running.delete(key));
      }
      await askers.run(asker, () => serve(request, response, body));
    },
    close: () => handler.close(),
  };
}
