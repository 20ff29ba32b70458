import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { HolmError } from '../../shared/errors.ts';
import { isLoopback, type Settings } from '../settings.ts';

// Any web page can send requests to a loopback server: directly, which shows in Origin, or by pointing its
// own name at 127.0.0.1, which shows in Host.

export function checkHost({ host = '' }: IncomingHttpHeaders, settings: Settings): void {
  const name = askedAt(host)?.hostname;
  const ours = name !== undefined && (isLoopback(name) || name === settings.public_url?.hostname);
  // Off loopback the server has names that it cannot know, and always asks for a credential.
  if (!ours && isLoopback(settings.host)) {
    throw forbidden(
      `This server is not known as ${JSON.stringify(host)}. Behind a proxy, set HOLM_PUBLIC_URL.`,
    );
  }
}

export function checkOrigin({ host = '', origin }: IncomingHttpHeaders, settings: Settings): void {
  if (origin === undefined || origin === settings.public_url?.origin) return;
  if (!URL.canParse(origin) || new URL(origin).host !== askedAt(host)?.host) {
    throw forbidden(`Pages from ${JSON.stringify(origin)} may not call this server.`);
  }
}

/** For a credential that is missing or bad. */
export function unknownCaller(message: string): HolmError {
  return new HolmError('denied', message, { status: 401 });
}

export function isSameSecret(sent: string, known: string): boolean {
  return timingSafeEqual(sha256(sent), sha256(known));
}

function askedAt(host: string): URL | undefined {
  return URL.canParse(`http://${host}`) ? new URL(`http://${host}`) : undefined;
}

function sha256(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function forbidden(message: string): HolmError {
  return new HolmError('denied', message, { status: 403 });
}
