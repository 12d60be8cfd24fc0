import { describe, expect, it } from 'vitest';
import { stunForCard, stunServer, turnServer } from '../../../../connector/state/ice-servers.ts';
import { confined, isOutside } from '../../../../connector/tools/live/offer.ts';

describe('the addresses in an offer', () => {
  const STUN = [stunServer('stun.test')];
  const candidate = (place, transport = 'udp') => `a=candidate:1 1 ${transport} 9 ${place} typ srflx`;
  const outside = candidate('203.0.113.5 5000');
  const inside = ['127.0.0.1', '10.0.0.1', '192.168.1.1', '100.64.0.1', '169.254.0.9', '239.255.255.250'];
  const others = ['::1', '::ffff:10.0.0.1', '2001:db8::1', '4f2a.local', 'viewer.test', '0x7f.1'];
  const lines = [
    'v=0',
    ...[...inside, ...others].map((address) => candidate(`${address} 5000`)),
    candidate('203.0.113.5 53'),
    candidate('203.0.113.5 5000', 'tcp'),
    outside,
    'a=end-of-candidates',
  ];

  it('are all dropped by default', () => {
    for (const end of ['\r\n', '\n', '\r', '\n ']) expect(confined(lines.join(end), [])).toBe('v=0\r\n');
  });

  it('are kept, with a STUN or TURN server, only where they are on the internet, and only a few', () => {
    expect(confined(lines.join('\r\n'), STUN)).toBe(`v=0\r\n${outside}\r\n`);
    expect(confined(`${outside}\n`.repeat(50), STUN)).toBe(`${outside}\r\n`.repeat(8));
    const campus = { eth0: [{ family: 'IPv4', address: '203.0.113.77', cidr: '203.0.113.77/24' }] };
    expect(isOutside('203.0.113.5', campus)).toBe(false);
  });

  it('come with no long name and no further media', () => {
    for (const offer of [`a=ice-ufrag:${'a'.repeat(33)}`, 'a=ice-ufrag:a b', 'm=video\n'.repeat(3)])
      expect(() => confined(offer, STUN)).toThrow('No card makes such an offer.');
  });
});

it.each([
  ['', '', undefined],
  ['stun.test:1', 'turn://a:b@turn.test', 'stun:stun.test:1'],
  ['', 'turn://a:b@turn.test:80?transport=tcp', 'stun:turn.test:80'],
  ['', 'turns://a:b@turn.test:443', 'stun:turn.test'],
])('gives a card a STUN server alone for "%s" and "%s"', (stun, turn, expected) => {
  expect(stunForCard([stunServer(stun), turnServer(turn)].filter(Boolean))).toBe(expected);
});
