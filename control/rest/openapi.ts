import type { FastifySchema } from 'fastify';
import { z } from 'zod';
import { ErrorBody } from '../../shared/ops/batch.ts';
import { publicOps } from '../../shared/ops/table.ts';
import { queryInt, type Route, takesScreenInQuery } from './route.ts';

const BINARY = { type: 'string', format: 'binary' };

/** A route's part of the OpenAPI document. Fastify only publishes it; the operation's schema does the checking. */
export function documented(route: Route): FastifySchema {
  const { summary, input, output } = publicOps[route.op];
  const { body, headers = {}, status = 200, returns = output } = route;
  const query = takesScreenInQuery(route)
    ? z.object({ ...Object(route.query).shape, screen: queryInt.optional() })
    : route.query;
  const success =
    typeof returns === 'string'
      ? { content: { [returns]: { schema: BINARY } } }
      : jsonSchema(returns, 'output');
  const described = Object.entries(headers).map(([name, description]) => [
    name,
    { type: 'string', description },
  ]);
  return {
    summary: route.summary ?? summary,
    ...(query && { querystring: jsonSchema(query, 'output') }),
    ...(body === 'bytes' && { consumes: ['application/octet-stream'], body: BINARY }),
    ...(body && body !== 'bytes' && { body: jsonSchema(body === 'input' ? input : body, 'input') }),
    headers: { type: 'object', properties: Object.fromEntries(described) },
    response: {
      [status]: { description: 'Success.', ...(status === 204 ? { type: 'null' } : success) },
      ...(route.queued && { 202: { description: 'Queued.', ...success } }),
      default: { description: 'Any failure.', ...jsonSchema(ErrorBody, 'output') },
    },
  };
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): object {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return tidy(json, io);
}

/** Names byte fields as JSON carries them, and leaves results open to new fields. */
function tidy(node: object, io: 'input' | 'output'): object {
  if (Array.isArray(node)) return node.map((item) => (item instanceof Object ? tidy(item, io) : item));
  const fields = Object.entries(node).flatMap(([key, value]) => {
    if (key === 'additionalProperties' && value === false && io === 'output') return [];
    if (!(value instanceof Object)) return [[key, value]];
    const is_bytes = value.contentEncoding === 'base64' && !key.endsWith('_base64');
    return [[is_bytes ? `${key}_base64` : key, tidy(value, io)]];
  });
  return Object.fromEntries(fields);
}
