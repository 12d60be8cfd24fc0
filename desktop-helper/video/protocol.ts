// What the gateway, the video process and the live card say to each other.

/** A place in the picture, as shares of its width and height. */
export interface Spot {
  x: number;
  y: number;
}

/** What the card draws over the picture. Of two scenes, the one with the higher `version` is the newer. */
export interface Scene {
  version: number;
  /** Empty on a PC with one monitor. */
  monitor: string;
  /** The picture's width over its height. */
  shape: number;
  /** Absent while it is on another monitor. */
  pointer: Spot | undefined;
  caption: string;
  /** The latest few, so that a viewer that skips scenes misses none. */
  clicks: (Spot & { id: number })[];
}

/**
 * The text that goes to a card beside the video, on the socket or the data channel.
 * The card answers a `mark` with that number, and can say nothing else.
 */
export interface Notice {
  mark?: number;
  scene?: Scene;
  /** The last notice, when there will be no more video. */
  failed?: 'ffmpeg-failed';
  /** The last notice, when there will be no more of any picture. It says why. */
  over?: string;
}

/** A frame comes this often even from a still screen: a browser takes three silent seconds for a loss. */
export const REPEAT_MS = 1500;
/** Either end gives up a link that has been silent this long. */
export const LINK_SILENCE_MS = 5000;

export interface IceServer {
  urls: string;
  username?: string;
  credential?: string;
}

export const isRelay = (host: string, servers: IceServer[]): boolean =>
  servers.some(({ urls }) => /^turns?:([^:?]+)/.exec(urls)?.[1] === host);

export interface VideoOptions {
  protectedWindows: string[];
  /** Its absolute path. */
  ffmpeg: string | undefined;
  longestSide: number;
}

export interface Still {
  scene: Scene;
  /** Base64. Absent while the viewer has the present picture. */
  jpeg?: string;
  /** Names the present picture. */
  picture: number;
}

type Done = Record<string, never>;

/** Nothing is captured but for a `still` that is waiting, an open socket or a connected peer. */
export interface VideoMethods {
  /** Comes first. */
  prepare: { params: VideoOptions; result: Done };
  /** The helper's `calm`, asked after `prepare` was done. It spares the first picture a wait. */
  vouch: { params: { calmMs: number }; result: Done };
  /** Waits a few seconds for a picture or a scene other than the given ones. */
  still: { params: { picture: number; scene: number; maxBytes: number }; result: Still };
  /** Starts `socket` events with this id, in place of any earlier ones. */
  openSocket: { params: { id: number }; result: Done };
  closeSocket: { params: { id: number }; result: Done };
  heardOnSocket: { params: { id: number; mark: number }; result: Done };
  /** Answers a WebRTC offer that the gateway has confined, in place of any earlier one. */
  answer: { params: { offer: string; servers: IceServer[] }; result: { answer: string } };
  /** A click is marked at its point, or else where the pointer is. */
  acted: { params: { caption: string; click?: { x: number; y: number } | 'pointer' }; result: Done };
  /** Ends the video, and tells a peer why. */
  farewell: { params: { over: string }; result: Done };
}

export type VideoEvent = { event: 'video' } & (
  | { socket: number; notice: Notice }
  /** Base64 of one H.264 frame in Annex B form. */
  | { socket: number; frame: string }
  | { socket: number; closed: true }
  | { peer: 'sent'; bytes: number }
  | { peer: 'heard' }
  | { ffmpegFailed: string }
);
