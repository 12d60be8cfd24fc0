// Looks at the active window's monitor, no more often than it changes.
import { DesktopError } from '../back-end.ts';
import { activeMonitor, Camera } from '../frames.ts';
import type { Rect } from '../protocol.ts';
import type { Stage } from './stage.ts';

/** After this many looks that found nothing new, they come further and further apart. */
const PATIENT_LOOKS = 4;
const SLOWEST_MS = 200;
const FRESH_MS = 40;
/** Some drivers draw without a report. After such a change the screen is polled for this long. */
const DISTRUST_MS = 20_000;

export interface Look {
  /** They last until the next look, and must not be changed. */
  pixels: Buffer;
  area: Rect;
  changed: boolean;
}

export class Viewfinder {
  readonly #stage: Stage;
  readonly #frameMs: number;
  /** They take turns, so that the last frame need not be copied. */
  #cameras: [Camera, Camera];
  #last: Buffer = Buffer.alloc(0);
  #seen = { repaints: -1, actions: 0 };
  #misses = 0;
  #lookedAt = 0;
  #pollsUntil = 0;

  constructor(stage: Stage, frameMs: number) {
    this.#stage = stage;
    this.#cameras = [new Camera(stage.control), new Camera(stage.control)];
    this.#frameMs = frameMs;
  }

  /** The `performance.now()` at which a look is next worthwhile. Infinity until the stage stirs. */
  get due(): number {
    const stage = this.#stage;
    if (stage.actions !== this.#seen.actions) return this.#lookedAt + this.#frameMs;
    if (!this.#isStirred) return Infinity;
    const gap = this.#frameMs * 1.5 ** Math.max(0, this.#misses - PATIENT_LOOKS);
    return this.#lookedAt + Math.min(gap, SLOWEST_MS);
  }

  async look(): Promise<Look> {
    const stage = this.#stage;
    const { control, repaints, actions } = stage;
    const startsAfresh = !this.#isStirred || actions !== this.#seen.actions;
    const reported = this.#seen.repaints;
    const now = performance.now();
    // A look that is a little late does not delay the next, or late timers would lower the rate.
    this.#lookedAt = Math.min(now, Math.max(this.#lookedAt + this.#frameMs, now - this.#frameMs / 2));
    this.#seen = { repaints, actions };
    stage.rearm();
    const [windows, monitors] = await Promise.all([
      // The list that ended the last frame also opens this one, if they follow closely.
      control.lookout.recent(FRESH_MS) ?? control.windows(),
      control.use((system) => system.monitors()),
    ]);
    control.monitors = monitors;
    const area = activeMonitor(control, windows);
    if (!area) throw new DesktopError('refused', 'The PC has no monitor.');
    const [camera, other] = this.#cameras;
    const [pixels] = await Promise.all([camera.frame(area, windows), stage.show(area)]);
    const changed = !pixels.equals(this.#last);
    [this.#last, this.#cameras] = [pixels, [other, camera]];
    if (changed && stage.repaints === reported) this.#pollsUntil = now + DISTRUST_MS;
    this.#misses = changed || startsAfresh ? 0 : this.#misses + 1;
    return { pixels, area, changed };
  }

  get #isStirred(): boolean {
    const { hearsRepaints, repaints } = this.#stage;
    return !hearsRepaints || repaints !== this.#seen.repaints || performance.now() < this.#pollsUntil;
  }
}
