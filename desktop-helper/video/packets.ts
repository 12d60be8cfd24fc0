// H.264 as RTP payloads, by RFC 6184. werift only reads them.
import type { Frame } from './flv.ts';

/** With the headers of RTP, TURN and IPv6, this fits Tailscale's packets of 1,280 bytes. */
const MOST_BYTES = 1100;
const FRAGMENT = 28;
const [FIRST, LAST] = [0x80, 0x40];

function fragments(unit: Buffer): Buffer[] {
  const header = unit.readUInt8(0);
  const room = MOST_BYTES - 2;
  const count = Math.ceil((unit.length - 1) / room);
  return Array.from({ length: count }, (_, index) => {
    const place = (index === 0 ? FIRST : 0) | (index === count - 1 ? LAST : 0);
    const part = unit.subarray(1 + index * room, 1 + (index + 1) * room);
    return Buffer.concat([Buffer.from([(header & 0xe0) | FRAGMENT, place | (header & 0x1f)]), part]);
  });
}

export const payloads = (frame: Frame): Buffer[] =>
  frame.flatMap((unit) => (unit.length <= MOST_BYTES ? [unit] : fragments(unit)));
