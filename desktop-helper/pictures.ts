// Screenshots that fit a size limit, and waiting for the screen to stand still.
import { createRequire } from 'node:module';
import type Sharp from 'sharp';
import { DesktopError } from './back-end.ts';
import type { Control } from './control.ts';
import { activeMonitor, Camera, desktopOf, packToRgb } from './frames.ts';
import type { Params, Rect, Screenshot } from './protocol.ts';
import { overlap } from './rectangles.ts';

/** Hosts shrink a larger picture, after which the model's positions would be off. */
const LONGEST_SIDE = 1280;
const MOST_PIXELS = 1_100_000;
const MOST_ZOOM = 3;
/** Text survives a lower quality better than a smaller size. */
const [BEST_QUALITY, LEAST_QUALITY] = [75, 40];
const QUALITIES = [BEST_QUALITY, 55, LEAST_QUALITY];
/** The next better quality makes a picture about this much larger. */
const GROWTH = 1.25;
const QUIET_MS = 250;
const LOOK_MS = 50;
/** A blinking caret changes fewer pixels than this. */
const STILL_PIXELS = 120;

export function loadSharp(): typeof Sharp {
  // It loads in half the time as CommonJS, and the first picture waits for it.
  const load: (name: 'sharp') => typeof Sharp = createRequire(import.meta.url);
  try {
    const sharp = load('sharp');
    // No picture comes twice, and the cache would keep each alive.
    sharp.cache(false);
    return sharp;
  } catch {
    throw new DesktopError(
      'refused',
      'Screenshots need the sharp library. Install Homeport again with its optional packages.',
    );
  }
}

function rounded({ x, y, width, height }: Rect): Rect {
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

export class Screenshots {
  readonly #control: Control;
  readonly #camera: Camera;
  readonly #jpegs = new Jpegs();

  constructor(control: Control) {
    this.#control = control;
    this.#camera = new Camera(control);
  }

  async take(wanted: Params<'capture'>): Promise<Screenshot> {
    const control = this.#control;
    loadSharp();
    const windows = await control.windows();
    const asked = wanted.area ?? activeMonitor(control, windows);
    const area = asked && overlap(rounded(asked), desktopOf(control));
    if (!area) throw new DesktopError('refused', 'That area is on no monitor.');
    const [pixels, screen] = await Promise.all([this.#camera.frame(area, windows), control.screen(windows)]);
    const picture = await this.#jpegs.fit(pixels, area, wanted);
    control.signal.throwIfAborted();
    return { ...picture, area, screen };
  }
}

export class Jpegs {
  /** One screen is much like the last, so the quality that fitted then is tried first. */
  #level = 0;

  /** It spoils `pixels`. */
  async fit(
    pixels: Buffer,
    area: Rect,
    wanted: Omit<Params<'capture'>, 'area'>,
  ): Promise<Pick<Screenshot, 'jpeg' | 'width' | 'height'>> {
    const sharp = loadSharp();
    const source = sharp(packToRgb(pixels), { raw: { width: area.width, height: area.height, channels: 3 } });
    const largest = Math.min(
      wanted.zoom ? MOST_ZOOM : 1,
      LONGEST_SIDE / Math.max(area.width, area.height),
      Math.sqrt(MOST_PIXELS / (area.width * area.height)),
    );
    for (let scale = largest; scale > largest / 8; scale *= 0.8) {
      const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
      const [width, height] = [scaled(area.width), scaled(area.height)];
      source.resize(width, height, { fit: 'fill', kernel: 'cubic' });
      // Optimised coding saves some bytes but takes half as long again, so it is the last resort.
      const jpeg = await this.#bestWithin(wanted.maxBytes, (quality) =>
        source.jpeg({ quality, optimiseCoding: quality === LEAST_QUALITY }).toBuffer(),
      );
      if (jpeg) return { jpeg: jpeg.toString('base64'), width, height };
    }
    throw new DesktopError('refused', 'The picture does not fit the size limit. Capture a smaller area.');
  }

  async #bestWithin(
    maxBytes: number,
    encode: (quality: number) => Promise<Buffer>,
  ): Promise<Buffer | undefined> {
    const tried = new Set<number>();
    let best: Buffer | undefined;
    for (let level = this.#level; !tried.has(level);) {
      const quality = QUALITIES[level];
      if (!quality) break;
      tried.add(level);
      const jpeg = await encode(quality);
      if (jpeg.length > maxBytes) {
        level++;
        continue;
      }
      [best, this.#level] = [jpeg, level];
      if (jpeg.length * GROWTH <= maxBytes) level--;
    }
    return best;
  }
}

function differ(a: Buffer, b: Buffer, rowBytes: number): boolean {
  let changed = 0;
  for (let row = 0; row < a.length && changed <= STILL_PIXELS; row += rowBytes) {
    if (a.compare(b, row, row + rowBytes, row, row + rowBytes) === 0) continue;
    for (let at = row; at < row + rowBytes; at += 4) if (a.readInt32LE(at) !== b.readInt32LE(at)) changed++;
  }
  return changed > STILL_PIXELS;
}

/** Waits until the screen has stood still for a moment, and says whether it did in time. */
export async function settle(control: Control, timeoutMs: number): Promise<boolean> {
  const area = desktopOf(control);
  const camera = new Camera(control);
  const deadline = performance.now() + timeoutMs;
  const still = Buffer.from(await camera.frame(area));
  let since = performance.now();
  while (performance.now() < deadline) {
    await control.pause(LOOK_MS);
    const pixels = await camera.frame(area);
    if (differ(still, pixels, area.width * 4)) {
      pixels.copy(still);
      since = performance.now();
    } else if (performance.now() - since >= QUIET_MS) return true;
  }
  return false;
}
