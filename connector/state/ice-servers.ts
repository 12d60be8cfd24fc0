// STUN and TURN servers, as the owner types them and as WebRTC takes them.
import type { IceServer } from '../../desktop-helper/video/protocol.ts';

const PLACE = String.raw`(?<host>[a-z\d][a-z\d.-]*|\[[\da-f:]+\])(?::(?<port>\d{1,5}))?`;
const STUN = new RegExp(String.raw`^(?:stun:(?://)?)?${PLACE}$`, 'i');
const TURN = new RegExp(
  String.raw`^(?<scheme>turns?):(?://)?(?<username>[^:@]+):(?<credential>.+)@${PLACE}(?<query>\?transport=(?:udp|tcp))?$`,
  'i',
);

function placeOf({ host = '', port }: Record<string, string | undefined>): string | undefined {
  if (port === undefined) return host;
  return Number(port) > 0 && Number(port) < 65_536 ? `${host}:${port}` : undefined;
}

export function stunServer(typed: string): IceServer | undefined {
  const parts = STUN.exec(typed)?.groups;
  const place = parts && !/^(?:stuns?|turns?|\d+)$/i.test(parts.host ?? '') && placeOf(parts);
  return place ? { urls: `stun:${place}` } : undefined;
}

export function turnServer(typed: string): IceServer | undefined {
  const parts = TURN.exec(typed)?.groups;
  const place = parts && placeOf(parts);
  if (!place) return undefined;
  const { scheme, username, credential, query = '' } = parts;
  const urls = `${scheme}:${place}${query}`.toLowerCase();
  return /^turns:.*=udp$/.test(urls) ? undefined : { urls, username, credential };
}

/**
 * A card's things pass through the chat's servers, so it gets no TURN password, and needs none: it sends to
 * the PC's place on the relay. A TURN server also answers STUN, though not at its port for TLS.
 */
export function stunForCard(servers: IceServer[]): string | undefined {
  const { urls } = servers.find((server) => server.urls.startsWith('stun:')) ?? servers[0] ?? {};
  const plain = urls?.replace(/\?.*/, '');
  return (plain?.startsWith('turns:') ? plain.replace(/:\d+$/, '') : plain)?.replace(/^turns?:/, 'stun:');
}

/** For the terminal and the audit log. The text need not be a valid address. */
export const withoutTurnPassword = (text: string): string =>
  text.replace(/^(\s*turns?:(?:\/\/)?[^:@]*:).*@/is, '$1…@');
