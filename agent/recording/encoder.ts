import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { BOX_PATHS } from '../../shared/boot.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Size } from '../../shared/ops/screen.ts';
import { environmentOf } from '../environment.ts';
import { SPEAKERS } from './sound.ts';

const MAX_FILE_BYTES = 2 * 1024 ** 3;
/** ffmpeg's code when a signal has asked it to stop. It finishes the file first. */
const INTERRUPTED = 255;

export interface Film {
  screen: number;
  path: string;
  size: Size;
  fps: number;
  sound: boolean;
  started_at_ms: number;
}

export interface Ending {
  /** Why it ended unasked. */
  cut_short?: string;
  /** Why there is no file that plays. */
  fault?: string;
}

/**
 * An ffmpeg that makes an MP4 of PNGs. Each comes with its time, so the film keeps to the clock however late
 * it is encoded. When its input ends it finishes the file, and it does so after the agent's death too.
 */
export class Encoder {
  readonly ended: Promise<Ending>;
  readonly pid: number | undefined;
  readonly #input: NodeJS.WritableStream | null;
  #finishing = false;

  constructor(film: Film) {
    const log_path = `${BOX_PATHS.run}/ffmpeg-${film.screen}.log`;
    const log = openSync(log_path, 'w');
    const child = spawn('ffmpeg', argumentsFor(film), {
      env: environmentOf(film.screen),
      stdio: ['pipe', 'ignore', log],
      detached: true,
    });
    closeSync(log);
    this.pid = child.pid;
    this.#input = child.stdin;
    this.ended = new Promise((resolve) => {
      child.on('error', (error) => resolve({ fault: messageOf(error) }));
      child.on('exit', (code, signal) => {
        if (signal) return resolve({ fault: `ffmpeg was killed by ${signal}` });
        if (code === 0) return resolve(this.#finishing ? {} : { cut_short: whyOver(film) });
        const complaint = lastLineOf(log_path);
        if (code === INTERRUPTED && !complaint)
          return resolve({ cut_short: 'A signal told ffmpeg to stop.' });
        resolve({ fault: `ffmpeg failed: ${complaint || `it exited with code ${code}`}` });
      });
    });
    // `ended` tells why it stopped reading.
    child.stdin?.on('error', () => {}).write(streamHead(film.size));
  }

  /** Shows `png` from this time on. It resolves once ffmpeg has taken it. */
  show(png: Uint8Array, from_ms: number): Promise<unknown> {
    const head = Buffer.alloc(12);
    head.writeUInt32LE(png.length);
    head.writeBigUInt64LE(BigInt(Math.round(from_ms)), 4);
    return new Promise((resolve) => this.#input?.write(Buffer.concat([head, png]), resolve));
  }

  finish(): Promise<Ending> {
    this.#finishing = true;
    this.#input?.end();
    return this.ended;
  }
}

/** ffmpeg ends contentedly at the file's limit, and with the shorter of its inputs. */
function whyOver({ path, sound }: Film): string {
  const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return sound && bytes < MAX_FILE_BYTES ? 'The sound server stopped.' : 'The file reached its size limit.';
}

/** IVF is the simplest container that gives each frame a time. This one counts in milliseconds. */
function streamHead({ width, height }: Size): Buffer {
  const head = Buffer.alloc(32);
  head.write('DKIF');
  head.writeUInt16LE(head.length, 6);
  head.write('MPNG', 8);
  head.writeUInt16LE(width, 12);
  head.writeUInt16LE(height, 14);
  head.writeUInt32LE(1000, 16);
  head.writeUInt32LE(1, 20);
  return head;
}

function argumentsFor({ path, fps, sound, started_at_ms }: Film): string[] {
  // Browsers play H.264 only with even sides and halved colour, and take it for BT.709.
  const picture = `pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,fps=${fps}:eof_action=pass`;
  // Sound comes stamped with the time of day. Gaps, such as ffmpeg's own start, are filled with silence.
  const track = `asetpts=PTS-${started_at_ms / 1000}/TB,aresample=async=1:first_pts=0`;
  const unprobed = ['-probesize', '32', '-analyzeduration', '1', '-fpsprobesize', '0'];
  return [
    ...['-y', '-nostdin', '-loglevel', 'error', '-copyts'],
    ...[...unprobed, '-threads', '1', '-f', 'ivf', '-i', 'pipe:'],
    ...(sound ? [...unprobed, '-f', 'pulse', '-i', `${SPEAKERS}.monitor`] : []),
    ...['-vf', picture, '-c:v', 'libx264', '-preset', 'superfast', '-tune', 'zerolatency', '-crf', '20'],
    ...['-colorspace', 'bt709', '-color_primaries', 'bt709', '-color_trc', 'iec61966-2-1'],
    ...(sound ? ['-af', track, '-c:a', 'aac', '-shortest'] : []),
    ...['-fs', `${MAX_FILE_BYTES}`, '-movflags', '+faststart', path],
  ];
}

function lastLineOf(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim().split('\n').at(-1)?.slice(0, 300) ?? '';
  } catch (error) {
    return messageOf(error);
  }
}
