import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { Transport } from '../call.ts';
import type { Output } from '../ops/table.ts';
import { download, upload } from './local-files.ts';
import type { CallOptions, Options } from './screen.ts';

/** The files of a box. A relative path starts at the home folder. */
export class Files {
  constructor(
    private readonly transport: Transport,
    private readonly box: string,
  ) {}

  /** The whole file, in memory. `download` has no size limit. */
  async read(path: string, { signal }: CallOptions = {}): Promise<Uint8Array> {
    const { contents } = await this.transport.invoke({
      op: 'read_file',
      box: this.box,
      input: { path },
      signal,
    });
    return contents ?? new Uint8Array();
  }

  /** The file as UTF-8. */
  async readText(path: string, options?: CallOptions): Promise<string> {
    return Buffer.from(await this.read(path, options)).toString();
  }

  /** Replaces the file, whole or not at all. */
  write(
    path: string,
    data: string | Uint8Array | AsyncIterable<Uint8Array>,
    { signal, mode }: Options<'write_file', 'path' | 'contents'> = {},
  ): Promise<Output<'write_file'>> {
    const source = typeof data === 'string' ? Buffer.from(data) : data;
    const [contents, body] = source instanceof Uint8Array ? [source] : [undefined, source];
    return this.transport.invoke({
      op: 'write_file',
      box: this.box,
      input: { path, mode, contents },
      body,
      signal,
    });
  }

  /** Streams a file of this machine into the box. */
  upload(local_path: string, path: string, { signal }: CallOptions = {}): Promise<Output<'write_file'>> {
    return upload(this.transport, this.box, local_path, path, signal);
  }

  /** Copies files of this machine to a new folder in the box, under their own names, and returns their paths there. */
  async stage(local_paths: string[], options?: CallOptions): Promise<string[]> {
    const folder = `/tmp/holm/uploads/${randomUUID()}`;
    const paths: string[] = [];
    // Each has a folder of its own, since two may have one name.
    for (const [index, local_path] of local_paths.entries())
      paths.push((await this.upload(local_path, `${folder}/${index}/${basename(local_path)}`, options)).path);
    return paths;
  }

  /** Streams a file of the box to this machine. */
  download(path: string, local_path: string, { signal }: CallOptions = {}): Promise<Output<'read_file'>> {
    return download(this.transport, this.box, path, local_path, signal);
  }

  list(path = '/', { signal }: CallOptions = {}): Promise<Output<'list_files'>> {
    return this.transport.invoke({ op: 'list_files', box: this.box, input: { path }, signal });
  }

  grep(
    pattern: string,
    path: string,
    { signal, ...rest }: Options<'grep', 'pattern' | 'path'> = {},
  ): Promise<Output<'grep'>> {
    return this.transport.invoke({ op: 'grep', box: this.box, input: { pattern, path, ...rest }, signal });
  }

  glob(pattern: string, { signal, ...rest }: Options<'glob', 'pattern'> = {}): Promise<Output<'glob'>> {
    return this.transport.invoke({ op: 'glob', box: this.box, input: { pattern, ...rest }, signal });
  }
}
