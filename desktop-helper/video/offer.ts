import { isIP } from 'node:net';

const MOST_CANDIDATES = 8;

function isOutsideAddress(candidate: string): boolean {
  const [, , transport = '', , address = '', , , type = ''] = candidate.split(' ');
  return /^udp$/i.test(transport) && isIP(address) > 0 && /^(?:srflx|relay)$/.test(type);
}

/**
 * An offer without the addresses that the PC must not send to. werift would ask the whole network
 * about a `.local` name, and look up any other. The browser can still reach the PC, which answers
 * where the packet came from. Only to cross a NAT, with the owner's servers, must the PC send first.
 */
export function confined(offer: string, crossesNat: boolean): string {
  const lines = offer.split(/[\r\n]+/).map((line) => line.trim());
  const candidates = lines.filter((line) => line.startsWith('a=candidate:'));
  const kept = crossesNat ? candidates.filter(isOutsideAddress).slice(0, MOST_CANDIDATES) : [];
  // Told that the list is complete, werift would give up before the browser's first packet.
  const isKept = (line: string): boolean =>
    line !== '' && (!/^a=(?:candidate|end-of-candidates)/.test(line) || kept.includes(line));
  return `${lines.filter(isKept).join('\r\n')}\r\n`;
}
