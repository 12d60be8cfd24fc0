import { BlockList, isIP } from 'node:net';

const NOT_PUBLIC = [
  ['0.0.0.0', 8],
  ['10.0.0.0', 8],
  ['100.64.0.0', 10],
  ['127.0.0.0', 8],
  ['169.254.0.0', 16],
  ['172.16.0.0', 12],
  ['192.0.0.0', 24],
  ['192.168.0.0', 16],
  ['198.18.0.0', 15],
  ['224.0.0.0', 3],
] as const;

/** IPv4 only: a device at home has an IPv6 address like any on the internet. */
export function isPublicAddress(address: string): boolean {
  const ranges = new BlockList();
  for (const [network, bits] of NOT_PUBLIC) ranges.addSubnet(network, bits);
  return isIP(address) === 4 && !ranges.check(address);
}
