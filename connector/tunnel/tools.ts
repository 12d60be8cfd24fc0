import * as z from 'zod';
import { Refusal } from '../../policy/refusal.ts';
import { defineTool, type Tool } from '../calls/tool.ts';
import type { Log } from '../state/log.ts';
import type { Settings } from '../state/settings.ts';
import type { SignInFailures } from '../state/sign-in-failures.ts';
import { findingOf, inWords, skipped } from './finding.ts';
import type { Probe } from './probe.ts';
import { publishAtUrl, publishOnFunnel, unpublish } from './publishing.ts';
import type { Report } from './report.ts';
import { judgeNode } from './tailnet-node.ts';
import type { Tunnel } from './tunnel.ts';

interface ToolParts {
  tunnel: Tunnel;
  probe: Probe;
  settings: Settings;
  signInFailures: SignInFailures;
  log: Log;
}

async function judge(tunnel: Tunnel, signal: AbortSignal): Promise<Pick<Report, 'tailscale' | 'funnel'>> {
  if (tunnel.publication.usesOtherTunnel) {
    const unused = skipped('Another tunnel serves the public URL.');
    return { tailscale: unused, funnel: unused };
  }
  const looking = tunnel.funnel(signal);
  const tailscale = await findingOf(async () => judgeNode((await looking).node));
  if (tailscale.status === 'broken') return { tailscale, funnel: skipped('It needs Tailscale.') };
  return { tailscale, funnel: await findingOf(async () => (await looking).judge()) };
}

/** How the owner publishes the gateway and examines the way to it. */
export function tunnelTools({ tunnel, probe, settings, signInFailures, log }: ToolParts): Tool[] {
  return [
    defineTool({
      name: 'publish',
      scope: 'owner',
      effect: 'acts',
      description: "Puts the gateway on Tailscale Funnel, or takes another tunnel's URL.",
      input: { url: z.string().trim().min(1).optional() },
      run: ({ url }, { signal }) =>
        tunnel.inTurn(() => (url ? publishAtUrl(tunnel, url, signal) : publishOnFunnel(tunnel, signal))),
    }),
    defineTool({
      name: 'unpublish',
      scope: 'owner',
      effect: 'stops',
      // It is not for a slip of the thumb: every chat loses this PC.
      harmless: false,
      description: "Removes the gateway's Funnel entry and its public URL.",
      input: {},
      run: (_, { signal }) => tunnel.inTurn(() => unpublish(tunnel, signal)),
    }),
    defineTool({
      name: 'tunnel_status',
      scope: 'owner',
      effect: 'reads',
      // Its data holds the words by which the doctor knows this gateway.
      harmless: false,
      description: 'The state of Tailscale and of the Funnel entry.',
      input: {},
      async run(_, { signal }) {
        const { publication, port } = tunnel;
        const data: Report = {
          ...(await judge(tunnel, signal)),
          publicUrl: publication.url,
          usesFunnel: !publication.usesOtherTunnel,
          hasEntry: publication.entry !== undefined,
          publishedAt: publication.wanted?.since,
          port,
          resolvers: settings.current.tunnel.resolvers,
          watchwords: probe.watchwords,
          lastSignInFailure: signInFailures.last(),
        };
        return { text: [...new Set([data.tailscale, data.funnel])].map(inWords).join('\n'), data };
      },
    }),
    defineTool({
      name: 'lend_token',
      scope: 'owner',
      effect: 'acts',
      description: "A token for the doctor's test call, revoked within a minute.",
      input: {},
      run() {
        if (!tunnel.gatewayRuns) throw new Refusal('This needs a running gateway.');
        const data = probe.lendToken((error) => log.error({ err: error }, 'a revocation was not saved'));
        return { text: `Connector ${data.id} has pc.observe for a minute.`, data };
      },
    }),
  ];
}
