// The words and shapes that the gateway shares with the live card.

/** Best first. */
export const TRANSPORTS = ['webrtc', 'socket', 'jpeg'] as const;
export type Transport = (typeof TRANSPORTS)[number];

export const TRANSPORT_NAMES: Readonly<Record<Transport, string>> = {
  webrtc: 'WebRTC',
  socket: 'WebSocket',
  jpeg: 'JPEG',
};

/** A card reports these codes and no text of its own, so nothing that it says reaches a terminal. */
export const FAILURES = [
  'no-ffmpeg',
  'ffmpeg-failed',
  'turned-off',
  'unsupported',
  'blocked',
  'unreachable',
  'no-picture',
  'dropped',
] as const;
export type Failure = (typeof FAILURES)[number];
export type Failures = Partial<Record<Transport, Failure>>;

const CAUSES: Readonly<Record<Failure, string>> = {
  'no-ffmpeg': 'the PC has no ffmpeg',
  'ffmpeg-failed': 'ffmpeg keeps failing on the PC',
  'turned-off': 'it is turned off in the settings',
  unsupported: 'the browser lacks it, or lacks H.264',
  blocked: 'the chat does not allow it',
  unreachable: 'it found no route to the PC',
  'no-picture': 'it connected, but no picture came',
  dropped: 'the connection dropped',
};

/** Why the transports that are better than the one in use are not, a sentence for each cause. */
export function whyNotBetter(inUse: Transport, failures: Failures): string[] {
  const better = TRANSPORTS.slice(0, TRANSPORTS.indexOf(inUse));
  return [...new Set(better.flatMap((transport) => failures[transport] ?? []))].map((failure) => {
    const failed = better.filter((transport) => failures[transport] === failure);
    return `No ${failed.map((transport) => TRANSPORT_NAMES[transport]).join(' or ')}: ${CAUSES[failure]}.`;
  });
}

/** Starts the refusal of a ticket that will never work again. The reason follows it. */
export const OVER = 'No picture for this card. ';
export const REPLACED = 'A newer card shows the desktop now.';

/** What a card finds in `_meta.live`. */
export interface Invitation {
  ticket: string;
  pcName: string;
  socketUrl: string;
  /** The transports that are not worth a try, and why. */
  ruledOut: Failures;
  /** The URL of a server that tells the card its public address. */
  stun: string | undefined;
}
