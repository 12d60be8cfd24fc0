// One run of ffmpeg. It cannot be asked for a key frame, so only its first frame is one, and a viewer
// that needs another gets a new run. That also spares a still screen the cost of regular key frames.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { FlvReader, type Frame } from './flv.ts';

/** A second frame may wait while one is encoded. More would only add delay. */
const MOST_INSIDE = 2;
const STUCK_MS = 4000;
const ERROR_CHARACTERS = 2000;

export interface Size {
  width: number;
  height: number;
}

export interface EncoderEvents {
  onFrame(frame: Frame): void;
  /** It has ended by itself, or hangs. */
  onFailed(errors: string): void;
}

/** Never larger, and even, since colour is kept for two pixels each way. */
export function scaledSize({ width, height }: Size, longestSide: number): Size {
  const scale = Math.min(1, longestSide / Math.max(width, height));
  const even = (side: number): number => Math.max(2, 2 * Math.floor(Math.round(side * scale) / 2));
  return { width: even(width), height: even(height) };
}

function ffmpegArguments(from: Size, to: Size): string[] {
  const kilobits = Math.ceil((2500 * to.width * to.height) / (1280 * 720));
  // At the same size only the colour is scaled, which needs no smoothing.
  const scaler = from.width === to.width && from.height === to.height ? 'neighbor' : 'bilinear';
  return [
    '-hide_banner -loglevel error -probesize 32 -analyzeduration 0 -filter_threads 1',
    `-f rawvideo -pixel_format bgr0 -video_size ${from.width}x${from.height} -framerate 30 -threads 1 -i pipe:0`,
    `-vf scale=${to.width}:${to.height}:flags=${scaler}:out_color_matrix=bt709:out_range=tv -pix_fmt yuv420p`,
    '-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv',
    // With ultrafast, or without qpmin, a still screen is coded again and again and never settles.
    '-c:v libx264 -preset superfast -tune zerolatency -profile:v baseline -threads 1',
    // The buffer keeps a frame within the 128 packets that werift can send again after a loss.
    `-crf 26 -maxrate ${kilobits}k -bufsize 1200k -x264-params keyint=infinite:scenecut=0:qpmin=24:subme=0`,
    '-flush_packets 1 -f flv -flvflags no_duration_filesize pipe:1',
  ].flatMap((line) => line.split(' '));
}

export class Encoder {
  readonly size: Size;
  readonly #child: ChildProcessWithoutNullStreams;
  #stuck: NodeJS.Timeout | undefined;
  #inside = 0;
  #stopped = false;

  constructor(ffmpeg: string, size: Size, longestSide: number, events: EncoderEvents) {
    this.size = size;
    const args = ffmpegArguments(size, scaledSize(size, longestSide));
    const child = (this.#child = spawn(ffmpeg, args, { windowsHide: true }));
    const reader = new FlvReader();
    let errors = '';
    const fail = (cause: string): void => {
      if (this.#stopped) return;
      this.stop();
      events.onFailed(errors.trim() || cause);
    };
    const framesIn = (chunk: Buffer): Frame[] => {
      try {
        return this.#stopped ? [] : reader.read(chunk);
      } catch {
        fail('It wrote damaged video.');
        return [];
      }
    };
    child.stdout.on('data', (chunk: Buffer) => {
      for (const frame of framesIn(chunk)) {
        this.#inside--;
        this.#watch();
        events.onFrame(frame);
      }
    });
    child.stderr.on('data', (chunk: Buffer) => (errors = (errors + String(chunk)).slice(-ERROR_CHARACTERS)));
    child.stdin.on('error', () => {});
    child.on('error', ({ message }) => fail(message));
    child.on('close', (code, signal) => fail(`It ended with ${signal ?? code}.`));
  }

  get hasRoom(): boolean {
    return this.#inside < MOST_INSIDE;
  }

  /** Resolves once `pixels` may be used again. */
  encode(pixels: Buffer): Promise<void> {
    if (this.#inside++ === 0) this.#watch();
    return new Promise((resolve) => this.#child.stdin.write(pixels, () => resolve()));
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#stuck);
    this.#child.kill('SIGKILL');
  }

  #watch(): void {
    clearTimeout(this.#stuck);
    if (this.#inside > 0) this.#stuck = setTimeout(() => this.#child.kill('SIGKILL'), STUCK_MS);
  }
}
