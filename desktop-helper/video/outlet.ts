// One way out for the video. The card confirms each frame, and while it lags none is captured,
// so a slow link shows fewer frames and never old ones.
import type { Frame } from './flv.ts';
import { LINK_SILENCE_MS, type Notice, type Scene } from './protocol.ts';

/** How much later than the link's best round trip a confirmation may be. */
const SLACK_MS = 120;
/** Until a round trip is known. */
const FIRST_FRAMES = 2;
const MOST_UNCONFIRMED = 20;
/** The best round trip is forgotten this slowly, in case the route has changed. */
const FORGETTING_MS = 0.05;

export interface Carrier {
  send(frame: Frame): void;
  tell(notice: Notice): void;
  close(): void;
}

export class Outlet {
  readonly carrier: Carrier;
  #unconfirmed: { mark: number; sentAt: number }[] = [];
  #marks = 0;
  #bestTripMs: number | undefined;
  #heardAt = performance.now();
  #sceneTold = -1;

  constructor(carrier: Carrier) {
    this.carrier = carrier;
  }

  get hasRoom(): boolean {
    const { length, 0: oldest } = this.#unconfirmed;
    if (!oldest) return true;
    if (this.#bestTripMs === undefined) return length < FIRST_FRAMES;
    return length < MOST_UNCONFIRMED && performance.now() - oldest.sentAt < this.#bestTripMs + SLACK_MS;
  }

  get isSilent(): boolean {
    return this.#unconfirmed.length > 0 && performance.now() - this.#heardAt > LINK_SILENCE_MS;
  }

  send(frame: Frame): void {
    const mark = ++this.#marks;
    if (this.#unconfirmed.length === 0) this.#heardAt = performance.now();
    this.#unconfirmed.push({ mark, sentAt: performance.now() });
    this.carrier.send(frame);
    this.carrier.tell({ mark });
  }

  /** A scene waits for room like a frame, so that only the latest is sent. */
  show(scene: Scene): void {
    if (scene.version === this.#sceneTold || !this.hasRoom) return;
    this.#sceneTold = scene.version;
    this.carrier.tell({ scene });
  }

  /** Confirms that frame and all before it. */
  heard(mark: number): void {
    const confirmed = this.#unconfirmed.find((sent) => sent.mark === mark);
    if (!confirmed) return;
    this.#heardAt = performance.now();
    const known = (this.#bestTripMs ?? Infinity) + FORGETTING_MS;
    this.#bestTripMs = Math.min(known, this.#heardAt - confirmed.sentAt);
    this.#unconfirmed = this.#unconfirmed.filter((sent) => sent.mark > mark);
  }
}
