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

/** For the terminal and the audit log. The text need not be a valid address. */
export const withoutTurnPassword = (text: string): string =>
  text.replace(/^(\s*turns?:(?:\/\/)?[^:@]*:).*@/is, '$1…@');
