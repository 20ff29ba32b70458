import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import type { z } from 'zod';
import { log } from '../shared/log.ts';
import { replaceFile } from './state-file.ts';

/** A header that names the box, then lines of JSON. It is added to, and written anew when it is too long. */
export class LineFile {
  readonly #header: string;
  #descriptor: number | undefined;
  #bytes = 0;
  #failing = false;

  constructor(
    private readonly path: string,
    box: string,
    private readonly max_bytes: number,
  ) {
    this.#header = JSON.stringify({ version: 1, box });
  }

  /** The lines that earlier agents of this box wrote, oldest first. */
  read<Schema extends z.ZodType>(schema: Schema): z.output<Schema>[] {
    let text = '';
    try {
      text = readFileSync(this.path, 'utf8');
    } catch {
      // A new box has none.
    }
    const [header, ...lines] = text.split('\n');
    if (header !== this.#header) return [];
    return lines.flatMap((line) => {
      try {
        return [schema.parse(JSON.parse(line))];
      } catch {
        // The last line is empty, or was cut short.
        return [];
      }
    });
  }

  /** `all` gives the lines of a file that is written anew, this one among them. */
  add(line: string, all: () => string[]): void {
    try {
      if (this.#descriptor === undefined || this.#bytes > this.max_bytes) this.#rewrite(all());
      else {
        writeFileSync(this.#descriptor, `${line}\n`);
        this.#bytes += line.length + 1;
      }
      this.#failing = false;
    } catch (error) {
      // A full disk must not refuse the call that would clear it. The next line has everything written anew.
      if (!this.#failing) log(`${this.path} is in memory alone for now`, error);
      this.#failing = true;
      this.#close();
    }
  }

  #rewrite(lines: string[]): void {
    this.#close();
    const text = `${[this.#header, ...lines].join('\n')}\n`;
    replaceFile(this.path, text);
    this.#descriptor = openSync(this.path, 'a');
    this.#bytes = text.length;
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
