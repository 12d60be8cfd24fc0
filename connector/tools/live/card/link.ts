import { LINK_SILENCE_MS, type Notice, type Scene } from '../../../../desktop-helper/video/protocol.ts';
import type { Host } from '../../../cards/host.ts';
import type { Failure, Invitation } from '../transports.ts';

export type Surface = HTMLCanvasElement | HTMLVideoElement;

/** One try at one transport. */
export interface Attempt {
  host: Host;
  invitation: Invitation;
  pass: { ticket: string; viewer: string };
  /** Fires once the attempt is over, for whatever reason. */
  signal: AbortSignal;
  /** The surface now holds a picture. */
  onPicture(surface: Surface): void;
  onScene(scene: Scene): void;
  /** The gateway's refusal, in its own words. */
  onRefused(text: string): void;
  /** This card will get no more pictures. */
  onOver(why: string): void;
  fail(failure: Failure): void;
}

/** Starts a transport. A rejection counts as a failure to connect. */
export type Link = (attempt: Attempt) => Promise<void>;

export function paint(
  canvas: HTMLCanvasElement,
  image: CanvasImageSource,
  width: number,
  height: number,
): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext('2d', { alpha: false })?.drawImage(image, 0, 0, width, height);
}

/** Fails the attempt in time, unless what it gives is called first. */
export function deadline(attempt: Attempt, ms: number, failure: Failure): () => void {
  const timer = setTimeout(() => attempt.fail(failure), ms);
  return () => clearTimeout(timer);
}

/** Reads the notices that come beside the video, and takes their absence for a dropped link. */
export function noticeReader(attempt: Attempt, onMark: (mark: number) => void): (text: string) => void {
  let heard = deadline(attempt, 2 * LINK_SILENCE_MS, 'no-picture');
  let version = -1;
  return (text) => {
    heard();
    heard = deadline(attempt, LINK_SILENCE_MS, 'dropped');
    const { mark, scene, failed, over } = noticeIn(JSON.parse(text));
    if (mark !== undefined) onMark(mark);
    // A data channel may deliver them out of order.
    if (scene && scene.version > version) {
      version = scene.version;
      attempt.onScene(scene);
    }
    if (failed) attempt.fail(failed);
    if (over) attempt.onOver(over);
  };
}

const noticeIn = (parsed: unknown): Notice => (typeof parsed === 'object' && parsed ? parsed : {});
