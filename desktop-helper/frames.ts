// Captures, with protected windows blacked out before anything else sees a pixel.
import type { Control } from './control.ts';
import { hiddenAreas, type JudgedWindow } from './protection.ts';
import type { Rect } from './protocol.ts';
import { around, centre, contains, overlap } from './rectangles.ts';

const ANIMATION_MS = 500;
const PATIENCE_MS = 3000;
const WAIT_MS = 25;

/** Takes one frame at a time into the same memory: a new buffer for each costs more than the capture. */
export class Camera {
  readonly #control: Control;
  #memory = Buffer.alloc(0);

  constructor(control: Control) {
    this.#control = control;
  }

  /** Blue, green, red and an unused byte for each pixel. They last until this camera's next frame. */
  async frame(area: Rect, known?: JudgedWindow[]): Promise<Buffer> {
    const size = area.width * area.height * 4;
    if (this.#memory.length < size) this.#memory = Buffer.alloc(size);
    const pixels = this.#memory.subarray(0, size);
    for (const hidden of await this.#captureAtRest(area, pixels, known)) {
      const part = overlap(hidden, area);
      for (let row = 0; part && row < part.height; row++) {
        const start = ((part.y - area.y + row) * area.width + part.x - area.x) * 4;
        pixels.fill(0, start, start + part.width * 4);
      }
    }
    return pixels;
  }

  /**
   * A compositor goes on drawing a window while it fades or slides, away from where it is said to be. So the capture
   * is made once protected windows have stood still. Gives the areas to hide: all of it, if they never do.
   */
  async #captureAtRest(area: Rect, pixels: Buffer, known?: JudgedWindow[]): Promise<Rect[]> {
    const control = this.#control;
    const { lookout } = control;
    const deadline = performance.now() + PATIENCE_MS;
    if (!known) await control.windows();
    do {
      const since = lookout.calmSince;
      if (performance.now() - since < ANIMATION_MS) {
        await control.pause(WAIT_MS);
        continue;
      }
      await control.use((system) => system.capture(area, pixels));
      const windows = await control.windows();
      if (lookout.calmSince <= since) return hiddenAreas(windows);
    } while (performance.now() < deadline);
    return [area];
  }
}

export function activeMonitor({ monitors }: Control, windows: JudgedWindow[]): Rect | undefined {
  const active = windows.find((window) => window.active);
  const holding = monitors.find(({ bounds }) => active && contains(bounds, centre(active.bounds)));
  return (holding ?? monitors.find(({ primary }) => primary) ?? monitors[0])?.bounds;
}

export const desktopOf = ({ monitors }: Control): Rect => around(monitors.map(({ bounds }) => bounds));

/** In place: each pixel is read before anything is written over it. */
export function packToRgb(pixels: Buffer): Buffer {
  const { length } = pixels;
  const view = new DataView(pixels.buffer, pixels.byteOffset, length);
  let [from, to] = [0, 0];
  // Four pixels make three words.
  for (; from + 16 <= length; from += 16, to += 12) {
    const second = view.getInt32(from + 4, true);
    const third = view.getInt32(from + 8, true);
    view.setInt32(to, (view.getInt32(from, true) << 8) | ((second >> 16) & 0xff));
    view.setInt32(to + 4, (second << 16) | ((third >> 8) & 0xffff));
    view.setInt32(to + 8, (third << 24) | (view.getInt32(from + 12, true) & 0xff_ffff));
  }
  for (; from < length; from += 4, to += 3) view.setInt32(to, view.getInt32(from, true) << 8);
  return pixels.subarray(0, to);
}
