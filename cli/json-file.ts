import { createReadStream } from 'node:fs';
import { untilAborted } from '../shared/deadline.ts';
import { errnoOf, HolmError, messageOf } from '../shared/errors.ts';
import { LIMITS } from '../shared/limits.ts';
import { decodeText } from '../shared/text-file.ts';

/** Reads JSON that a person wrote, from a file or, for `-`, from standard input. */
export async function readJsonFile(path: string, signal: AbortSignal): Promise<unknown> {
  const name = nameOf(path);
  const text = await readTextFile(path, signal);
  if (text.trim() === '') throw new HolmError('bad_request', `${name} is empty, where JSON was expected.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new HolmError('bad_request', `${name} is not valid JSON${await locateFault(text)}.`);
  }
}

export async function readTextFile(path: string, signal: AbortSignal): Promise<string> {
  const bytes = await untilAborted(readBytes(path, nameOf(path)), signal);
  try {
    return decodeText(bytes);
  } catch {
    throw new HolmError('bad_request', `${nameOf(path)} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function nameOf(path: string): string {
  return path === '-' ? 'Standard input' : path;
}

async function readBytes(path: string, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      length += chunk.length;
      if (length > LIMITS.message_bytes) throw new Error(`it is over ${LIMITS.message_bytes >> 20} MiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') throw new HolmError('not_found', `There is no file ${name} here.`);
    throw new HolmError('bad_request', `${name} cannot be read: ${messageOf(error)}.`);
  }
  return Buffer.concat(chunks);
}

/** JSON.parse gives no place for some faults, and quotes the text around others, which may be a password. */
async function locateFault(text: string): Promise<string> {
  const { printParseErrorCode, visit } = await import('jsonc-parser');
  let fault = '';
  visit(
    text,
    {
      onError(code, _offset, _length, line, column) {
        const words = printParseErrorCode(code).replace(/\B(?=[A-Z])/g, ' ');
        fault ||= `: line ${line + 1}, column ${column + 1}: ${words.toLowerCase()}`;
      },
    },
    { disallowComments: true },
  );
  return fault;
}
