// Whoever holds the ticket writes the offer, so it must not be able to aim the PC's packets at the owner's network.
import { BlockList, isIPv4 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { type IceServer, isRelay } from '../../../desktop-helper/video/protocol.ts';
import { isPublicAddress } from '../../../policy/public-address.ts';
import { Refusal } from '../../../policy/refusal.ts';

const MOST_CANDIDATES = 8;
const FIRST_FREE_PORT = 1024;
/** The video and the data channel. Each further one could open ports of its own. */
const MOST_MEDIA = 2;
/** The name is the only text of the offer's that the PC's packets carry. */
const ODD_NAME = /^a=ice-ufrag(?!:[\w+/]{1,32}$)/;

/** On the internet, and on none of the PC's own networks. */
export function isOutside(address: string, interfaces = networkInterfaces()): boolean {
  const own = new BlockList();
  for (const { family, address: network, cidr } of Object.values(interfaces).flatMap((all) => all ?? []))
    if (family === 'IPv4') own.addSubnet(network, Number(cidr?.split('/')[1] ?? 32));
  return isPublicAddress(address) && !own.check(address);
}

function isUsable(candidate: string, servers: IceServer[]): boolean {
  const [, , transport = '', , address = '', port = ''] = candidate.split(' ');
  // The relay's own machine is reached only through the relay.
  const isReached = isOutside(address) || (isIPv4(address) && isRelay(address, servers));
  return /^udp$/i.test(transport) && Number(port) >= FIRST_FREE_PORT && isReached;
}

/**
 * An offer without the addresses that the PC must not send to. werift would ask the whole network
 * about a `.local` name, and look up any other. The browser can still reach the PC, which answers
 * where the packet came from. Only to cross a NAT, with the owner's servers, must the PC send first.
 */
export function confined(offer: string, servers: IceServer[]): string {
  const lines = offer.split(/[\r\n]+/).map((line) => line.trim());
  if (
    lines.filter((line) => line.startsWith('m=')).length > MOST_MEDIA ||
    lines.some((line) => ODD_NAME.test(line))
  )
    throw new Refusal('No card makes such an offer.');
  let room = servers.length > 0 ? MOST_CANDIDATES : 0;
  const isKept = (line: string): boolean => {
    if (line.startsWith('a=candidate')) return room > 0 && isUsable(line, servers) && room-- > 0;
    // Told that the list is complete, werift would give up before the browser's first packet.
    return line !== '' && !line.startsWith('a=end-of-candidates');
  };
  return `${lines.filter(isKept).join('\r\n')}\r\n`;
}
