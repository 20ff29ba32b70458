import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { HolmError } from '../../shared/errors.ts';
import { ViewerMode } from '../../shared/ops/takeover.ts';
import { parse } from '../../shared/parse.ts';
import { type Place, passIn, type ViewerPass } from '../../shared/viewer/pass.ts';
import { checkOrigin } from '../auth/gate.ts';
import type { SigningKey } from '../auth/signing-key.ts';
import type { Settings } from '../settings.ts';
import { viewerPath } from './links.ts';

export const VIEWER_ROUTE = viewerPath({ box: ':id', screen: ':screen' });

const Query = z.object({ ticket: z.string().max(2000).default(''), mode: ViewerMode.default('view') });

export interface Admission extends z.output<typeof Query> {
  /** What the ticket opens, or why it opens nothing. */
  pass: ViewerPass | HolmError;
}

export function placeOf({ params }: FastifyRequest): Place {
  const { id, screen }: Record<string, string> = Object(params);
  return { box: String(id), screen: Number(screen) };
}

/** Reads a request's ticket. It throws for a page of another origin, unless the ticket is made for one. */
export async function admit(
  request: FastifyRequest,
  key: SigningKey,
  settings: Settings,
): Promise<Admission> {
  const query = parse(Query, request.query, 'query');
  const pass = await passIn(query.ticket, key.public_key, placeOf(request)).catch(HolmError.from);
  if (pass instanceof HolmError || !pass.embedded) checkOrigin(request.headers, settings);
  return { ...query, pass };
}
