import type { Recording } from '../ops/recording.ts';
import type { Output } from '../ops/table.ts';
import type { Files } from './files.ts';
import type { Caller } from './page.ts';
import type { CallOptions, Options } from './screen.ts';

/** Records one screen to an MP4. */
export class Recorder {
  constructor(
    private readonly call: Caller,
    private readonly files: Files,
  ) {}

  start({ signal, ...input }: Options<'start_recording'> = {}): Promise<Recording> {
    return this.call('start_recording', input, { signal });
  }

  /** With `local_path`, the file is copied to this machine too. */
  async stop(local_path?: string, options?: CallOptions): Promise<Output<'stop_recording'>> {
    const recording = await this.call('stop_recording', {}, options);
    if (local_path !== undefined) await this.files.download(recording.path, local_path, options);
    return recording;
  }

  status(options?: CallOptions): Promise<Recording> {
    return this.call('recording_status', {}, options);
  }
}
