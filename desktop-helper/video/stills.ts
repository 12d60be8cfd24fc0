// JPEG frames, one for each request, so that a slow viewer simply gets fewer.
import { Jpegs, loadSharp } from '../pictures.ts';
import type { Still, VideoMethods } from './protocol.ts';
import type { Stage } from './stage.ts';
import { Viewfinder } from './viewfinder.ts';

const FRAME_MS = 125;
/** A card that vanishes without a word is served this long at most. */
const WAIT_MS = 4000;

type Wanted = VideoMethods['still']['params'];

export class Stills {
  readonly #stage: Stage;
  readonly #viewfinder: Viewfinder;
  readonly #jpegs = new Jpegs();
  #latest: { picture: number; jpeg: string } | undefined;
  /** Making a JPEG spoils its pixels. */
  #copy = Buffer.alloc(0);
  #requests = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#viewfinder = new Viewfinder(stage, FRAME_MS);
  }

  /** A later request ends the wait of an earlier one. */
  next(wanted: Wanted): Promise<Still> {
    const request = ++this.#requests;
    this.#stage.bell.ring();
    const still = this.#queue.then(() => this.#await(wanted, request));
    this.#queue = still.catch(() => undefined);
    return still;
  }

  /** Ends the wait, when video has taken over. */
  rest(): void {
    this.#requests++;
    this.#stage.bell.ring();
  }

  async #await(wanted: Wanted, request: number): Promise<Still> {
    const stage = this.#stage;
    const deadline = performance.now() + WAIT_MS;
    const hasNews = (): boolean =>
      this.#latest?.picture !== wanted.picture || stage.scene.version !== wanted.scene;
    let hasLooked = false;
    while (request === this.#requests && performance.now() < deadline) {
      const { due } = this.#viewfinder;
      if (due <= performance.now()) await this.#look(wanted.maxBytes).then(() => (hasLooked = true));
      // A look that is about to come is waited for, so that an action and its effect arrive together.
      if (hasNews() && (hasLooked || due === Infinity)) break;
      await stage.bell.wait(Math.min(this.#viewfinder.due, deadline));
    }
    // Not every repaint is reported, such as a game's.
    if (!this.#latest || performance.now() >= deadline) await this.#look(wanted.maxBytes);
    const { picture = 0, jpeg } = this.#latest ?? {};
    return { scene: stage.scene, picture, ...(picture !== wanted.picture && { jpeg }) };
  }

  async #look(maxBytes: number): Promise<void> {
    // Loaded first, since a new lease's first look may have to wait anyway.
    loadSharp();
    const { pixels, area, changed } = await this.#viewfinder.look();
    if (!changed && this.#latest) return;
    if (this.#copy.length !== pixels.length) this.#copy = Buffer.alloc(pixels.length);
    pixels.copy(this.#copy);
    const { jpeg } = await this.#jpegs.fit(this.#copy, area, { maxBytes });
    // A time, so that a number which a card kept from an earlier process names no picture of this one.
    this.#latest = { picture: Math.max(Date.now(), (this.#latest?.picture ?? 0) + 1), jpeg };
  }
}
