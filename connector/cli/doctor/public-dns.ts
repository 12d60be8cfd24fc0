import { Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';
import { isPublicAddress } from '../../../policy/public-address.ts';
import { errorCode } from '../../../policy/refusal.ts';
import { ago } from '../../calls/phrases.ts';
import { Broken } from '../../tunnel/finding.ts';
import type { Report } from '../../tunnel/report.ts';

const SPREAD_MS = 10 * 60_000;
const OTHER_RESOLVER = 'homeport config set tunnel.resolvers ADDRESS';

function unknownName(host: string, { usesFunnel, publishedAt }: Report): Broken {
  const detail = `Public DNS does not know ${host}`;
  if (!usesFunnel)
    return new Broken(`${detail}.`, "Check the name and your tunnel's DNS record.", { transient: true });
  if (publishedAt === undefined || Date.now() - publishedAt < SPREAD_MS)
    return new Broken(`${detail} yet.`, 'A new name can take 10 minutes. Try again then.', {
      transient: true,
    });
  return new Broken(
    `${detail}, although it was published ${ago(publishedAt)}. The fault is in Tailscale's DNS, and has lasted many hours for others.`,
    'Tell Tailscale support. Until then, use another tunnel: homeport publish --url URL',
  );
}

function lookUpFault(error: unknown, host: string, report: Report): Broken {
  const code = errorCode(error);
  if (code === 'ENOTFOUND') return unknownName(host, report);
  if (code === 'ENODATA') {
    return new Broken(
      `${host} has no IPv4 address (A record), and claude.ai connects only by IPv4.`,
      report.usesFunnel
        ? 'A new name can take 10 minutes. After that, use another tunnel: homeport publish --url URL'
        : 'Give the name an A record.',
      { transient: true },
    );
  }
  if (code === undefined) throw error;
  return new Broken(
    `The resolver (${report.resolvers.join(', ')}) gave no answer (${code}), so the URL cannot be tested from here. Chats may still reach it.`,
    `If this network blocks that resolver, name another that is not MagicDNS: ${OTHER_RESOLVER}`,
  );
}

async function lookUp(host: string, report: Report): Promise<string[]> {
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  resolver.setServers(report.resolvers);
  try {
    return await resolver.resolve4(host);
  } catch (error) {
    throw lookUpFault(error, host, report);
  }
}

/** The addresses that a chat would dial. This PC's own resolver is MagicDNS, which bypasses Funnel. */
export async function publicAddresses(host: string, report: Report): Promise<string[]> {
  const addresses = isIP(host) ? [host] : await lookUp(host, report);
  const unreachable = addresses.find((address) => !isPublicAddress(address));
  if (!unreachable) return addresses;
  throw new Broken(
    `${host} resolves to ${unreachable}, which is not a public address. claude.ai refuses a name with any such answer.`,
    report.usesFunnel
      ? `MagicDNS, a VPN or a DNS filter is probably answering in place of ${report.resolvers.join(', ')}. Turn that off, or name another resolver: ${OTHER_RESOLVER}`
      : 'Remove that record, so that the name has only public addresses.',
  );
}
