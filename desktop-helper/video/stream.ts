// H.264 for as long as there is an outlet for it.
import { Encoder } from './encoder.ts';
import type { Frame } from './flv.ts';
import type { Outlet } from './outlet.ts';
import { type Notice, REPEAT_MS } from './protocol.ts';
import type { Stage } from './stage.ts';
import { type Look, Viewfinder } from './viewfinder.ts';

/** A little over 30 frames a second. */
const FRAME_MS = 32;
/** The last change is sent again until it is sharp. That also shows a viewer any packet that it lost. */
const ECHO_MS = 100;
const MOST_ECHOES = 25;
const SHARP_BYTES = 500;
const KEY_FRAME_GAP_MS = 1000;
/** ffmpeg is started again after a failure, unless it has failed this often in this time. */
const [MOST_FAILURES, FAILURES_MS] = [3, 15_000];

export interface StreamOptions {
  ffmpeg: string;
  longestSide: number;
  onFfmpegFailed(errors: string): void;
}

export class Stream {
  readonly #stage: Stage;
  readonly #options: StreamOptions;
  readonly #viewfinder: Viewfinder;
  readonly #outlets = new Set<Outlet>();
  #encoder: Encoder | undefined;
  #startedAt = 0;
  #restartAt = Infinity;
  #repeatAt = 0;
  #echoes = 0;
  #failures: number[] = [];
  #runs = false;

  constructor(stage: Stage, options: StreamOptions) {
    this.#stage = stage;
    this.#options = options;
    this.#viewfinder = new Viewfinder(stage, FRAME_MS);
  }

  add(outlet: Outlet): void {
    this.#outlets.add(outlet);
    this.#stopEncoder();
    if (!this.#runs) void this.#run();
  }

  remove(outlet: Outlet, last?: Notice): void {
    if (!this.#outlets.delete(outlet)) return;
    if (last) outlet.carrier.tell(last);
    outlet.carrier.close();
    if (this.#outlets.size === 0) this.#stopEncoder();
    this.#stage.bell.ring();
  }

  close(last?: Notice): void {
    for (const outlet of this.#outlets) this.remove(outlet, last);
  }

  /** For a viewer that has lost track. */
  sendKeyFrame(): void {
    this.#restartAt = this.#startedAt + KEY_FRAME_GAP_MS;
    this.#stage.bell.ring();
  }

  async #run(): Promise<void> {
    this.#runs = true;
    try {
      while (this.#outlets.size > 0) await this.#step();
    } catch {
      // The screen cannot be captured just now. The card connects again, and a still tells it the cause.
      this.close();
    }
    this.#runs = false;
  }

  async #step(): Promise<void> {
    const { bell, scene } = this.#stage;
    const now = performance.now();
    for (const outlet of this.#outlets) {
      if (outlet.isSilent) return this.remove(outlet);
      outlet.show(scene);
    }
    const hasRoom = [...this.#outlets, this.#encoder].every((part) => part?.hasRoom ?? true);
    if (!hasRoom) return bell.wait(now + REPEAT_MS / 4);
    if (now >= this.#restartAt) this.#stopEncoder();
    const due = Math.min(this.#viewfinder.due, this.#repeatAt, this.#restartAt);
    if (now < due) return bell.wait(due);

    const look = await this.#viewfinder.look();
    if (this.#outlets.size === 0 || (!look.changed && now < this.#repeatAt)) return undefined;
    const encoder = this.#encoderFor(look);
    this.#echoes = look.changed ? 0 : this.#echoes + 1;
    this.#repeatAt = now + (look.changed ? ECHO_MS : REPEAT_MS);
    return encoder.encode(look.pixels);
  }

  #encoderFor({ area }: Look): Encoder {
    const running = this.#encoder;
    if (running?.size.width === area.width && running.size.height === area.height) return running;
    this.#stopEncoder();
    [this.#startedAt, this.#echoes] = [performance.now(), 0];
    this.#encoder = new Encoder(this.#options.ffmpeg, area, this.#options.longestSide, {
      onFrame: (frame) => this.#send(frame),
      onFailed: (errors) => this.#failed(errors),
    });
    return this.#encoder;
  }

  #send(frame: Frame): void {
    for (const outlet of this.#outlets) outlet.send(frame);
    if (this.#echoes < MOST_ECHOES && frame.some(({ length }) => length > SHARP_BYTES))
      this.#repeatAt = Math.min(this.#repeatAt, performance.now() + ECHO_MS);
    this.#stage.bell.ring();
  }

  #failed(errors: string): void {
    const now = performance.now();
    this.#failures = [...this.#failures.filter((at) => now - at < FAILURES_MS), now];
    this.#stopEncoder();
    if (this.#failures.length < MOST_FAILURES) return;
    this.#options.onFfmpegFailed(errors);
    this.close({ failed: 'ffmpeg-failed' });
  }

  /** The next look starts another, with a key frame. */
  #stopEncoder(): void {
    this.#encoder?.stop();
    this.#encoder = undefined;
    [this.#repeatAt, this.#restartAt] = [0, Infinity];
    this.#stage.bell.ring();
  }
}
