import * as z from 'zod';
import { visible } from '../system/terminal-text.ts';
import { Broken, ok, warning, type Finding } from './finding.ts';

export const ADMIN = 'https://login.tailscale.com/admin';

const PORTS_CAPABILITY = 'https://tailscale.com/cap/funnel-ports?ports=';
const EXPIRY_NOTICE_MS = 14 * 86_400_000;
const SOUND_VERSION = '1.102.2';

/** `tailscale status --json`. Tailscale warns that it may change, so nearly all of it is optional. */
export const nodeSchema = z
  .object({
    Version: z.string().nullish(),
    BackendState: z.string(),
    Health: z.array(z.string()).nullish(),
    TailscaleIPs: z.array(z.string()).nullish(),
    CurrentTailnet: z.object({ MagicDNSEnabled: z.boolean().nullish() }).nullish(),
    Self: z
      .object({
        DNSName: z.string().nullish(),
        Online: z.boolean().nullish(),
        Expired: z.boolean().nullish(),
        KeyExpiry: z.string().nullish(),
        CapMap: z.record(z.string(), z.unknown()).nullish(),
        Capabilities: z.array(z.string()).nullish(),
      })
      .nullish(),
  })
  .transform(({ Version, BackendState, Health, TailscaleIPs, CurrentTailnet, Self }) => {
    const capabilities = [...Object.keys(Self?.CapMap ?? {}), ...(Self?.Capabilities ?? [])];
    return {
      version: /^\d+\.\d+\.\d+/.exec(Version ?? '')?.[0],
      state: BackendState,
      health: Health ?? [],
      host: (Self?.DNSName ?? '').replace(/\.$/, '').toLowerCase(),
      addresses: TailscaleIPs ?? [],
      magicDns: CurrentTailnet?.MagicDNSEnabled !== false,
      online: Self?.Online !== false,
      expired: Self?.Expired === true,
      keyExpiresAt: Date.parse(Self?.KeyExpiry ?? ''),
      hasHttps: capabilities.includes('https'),
      mayFunnel: capabilities.includes('https') && capabilities.includes('funnel'),
      funnelPorts: capabilities
        .find((name) => name.startsWith(PORTS_CAPABILITY))
        ?.slice(PORTS_CAPABILITY.length),
    };
  });

/** This PC as a member of its tailnet. */
export type TailnetNode = z.output<typeof nodeSchema>;

const SIGN_IN = 'Sign in from the Tailscale app, or run: tailscale up';

function stateFault({ state }: TailnetNode): Broken {
  switch (state) {
    case 'NeedsLogin':
      return new Broken('Tailscale is logged out.', SIGN_IN);
    case 'Stopped':
      return new Broken('Tailscale is switched off.', 'Connect from the Tailscale app, or run: tailscale up');
    case 'NeedsMachineAuth':
      return new Broken(
        'This PC waits for approval to join the tailnet.',
        `An admin of the tailnet approves it at ${ADMIN}/machines`,
      );
    case 'InUseOtherUser':
      return new Broken(
        'Another account on this PC is using Tailscale.',
        'Quit Tailscale in that account, or run Homeport there.',
      );
    default:
      return new Broken(
        `Tailscale has not started yet (${visible(state)}).`,
        'If that lasts, check the network and restart Tailscale.',
      );
  }
}

export function requireSignedIn(node: TailnetNode): void {
  if (node.expired) throw new Broken("This PC's Tailscale key has expired.", SIGN_IN);
  if (node.state !== 'Running') throw stateFault(node);
}

/** Refuses unless the node is signed in, online and has a name. */
export function requireReady(node: TailnetNode): void {
  requireSignedIn(node);
  if (!node.online)
    throw new Broken('Tailscale is signed in but offline.', "Check this PC's internet connection.");
  if (!node.magicDns || !node.host)
    throw new Broken('MagicDNS is off, and Funnel needs it.', `Turn it on at ${ADMIN}/dns`);
}

function includes443(ports: string): boolean {
  return ports.split(',').some((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return first <= 443 && last >= 443;
  });
}

/** Refuses unless the tailnet lets this node use Funnel on port 443. */
export function requireFunnelAllowed({ hasHttps, mayFunnel, funnelPorts }: TailnetNode): void {
  const remedy = 'For the link that turns it on, run: homeport publish';
  if (!hasHttps) throw new Broken('HTTPS certificates are off in this tailnet.', remedy);
  if (!mayFunnel)
    throw new Broken("The tailnet's policy does not give this PC the funnel attribute.", remedy);
  if (funnelPorts !== undefined && !includes443(funnelPorts)) {
    throw new Broken(
      `The tailnet allows Funnel only on ports ${visible(funnelPorts)}, and claude.ai dials only 443.`,
      'Use another tunnel: homeport publish --url URL',
    );
  }
}

/** It names the day, not the time left, so that the watchdog can tell that it has said this before. */
export function keyWarning({ keyExpiresAt }: TailnetNode): Finding | undefined {
  if (!(keyExpiresAt > 0 && keyExpiresAt - Date.now() < EXPIRY_NOTICE_MS)) return undefined;
  return warning(
    `This PC's Tailscale key expires on ${new Date(keyExpiresAt).toISOString().slice(0, 10)}, and chats lose the PC then.`,
    `Choose "Disable key expiry" for it at ${ADMIN}/machines`,
  );
}

function versionWarning({ version }: TailnetNode): Finding | undefined {
  if (!version || version.localeCompare(SOUND_VERSION, 'en', { numeric: true }) >= 0) return undefined;
  const fault = version === '1.102.1' ? 'has a fault that breaks Funnel' : 'lacks recent fixes to Funnel';
  return warning(`Tailscale ${version} ${fault}.`, `Update it to ${SOUND_VERSION} or later.`);
}

function healthWarning({ health }: TailnetNode): Finding | undefined {
  if (health.length === 0) return undefined;
  return warning(`Tailscale reports: ${visible(health.join(' '))}`, 'For more, run: tailscale status');
}

export function judgeNode(node: TailnetNode): Finding {
  requireReady(node);
  const warnings = [keyWarning, versionWarning, healthWarning].flatMap((look) => look(node) ?? []);
  if (warnings.length === 0) return ok(`Tailscale is signed in as ${node.host}.`);
  return warning(
    warnings.map(({ detail }) => detail).join('\n'),
    warnings.map(({ remedy }) => remedy).join('\n'),
  );
}
