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
import type { Transport } from '../../shared/call.ts';
import { createServer } from './server.ts';

const SESSION_HEADER = 'mcp-session-id';

export interface McpHandler {
  /** `origin` is this server's, as the client knows it. Viewers' links and sockets are on it. */
  handle(
    request: IncomingMessage,
    response: ServerResponse,
    parsed_body: unknown,
    origin: string,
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

  const asked_at = new AsyncLocalStorage<string>();
  const handler = createMcpHandler(() => {
    const origin = asked_at.getStore();
    return createServer({ invoke: (call) => transport.invoke({ ...call, origin }) }, boundaries, signalOf);
  });
  const serve = toNodeHandler(handler);

  return {
    async handle(request, response, body, origin) {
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
      await asked_at.run(origin, () => serve(request, response, body));
    },
    close: () => handler.close(),
  };
}
