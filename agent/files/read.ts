import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { HolmError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Handler } from '../handler.ts';
import { fileError, inBox, requirePlainFile } from './paths.ts';

const CHUNK_BYTES = 256 * 1024;

export const readFile: Handler<'read_file'> = async (input, { deadline, output }) => {
  const path = inBox(input.path);
  const checkSize = (bytes: number): void => {
    if (output || bytes <= LIMITS.inline_file_bytes) return;
    throw new HolmError(
      'bad_request',
      `${JSON.stringify(path)} is over ${LIMITS.inline_file_bytes} bytes, the most that a reply holds. Download it as a stream, as \`holm file get\` does.`,
    );
  };
  try {
    const stats = await stat(path);
    requirePlainFile(stats, 'read', path);
    checkSize(stats.size);
    const chunks: Buffer[] = [];
    let bytes = 0;
    // It is read to its end, because a file under /proc claims to be empty.
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
      deadline.check();
      bytes += chunk.length;
      checkSize(bytes);
      if (output) await deadline.race(Promise.resolve(output('stdout', chunk)));
      else chunks.push(chunk);
    }
    return output ? { path, bytes } : { path, bytes, contents: Buffer.concat(chunks) };
  } catch (error) {
    throw fileError(error, 'read', path);
  }
};
