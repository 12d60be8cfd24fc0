import manifest from '../../../package.json' with { type: 'json' };
import { Refusal } from '../../../policy/refusal.ts';
import { count, duration } from '../../calls/phrases.ts';
import { text } from '../../calls/result.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Lease } from '../../helper/lease.ts';
import type { Approvals } from '../../owner/approvals.ts';
import type { Notifications } from '../../owner/notifications.ts';
import type { Connectors } from '../../state/connectors.ts';
import type { Settings } from '../../state/settings.ts';

/** The gateway, when the tools run inside one. */
export interface Running {
  port: number;
  since: number;
  stop(): void;
}

interface GatewayParts {
  settings: Settings;
  connectors: Connectors;
  notifications: Notifications;
  approvals: Approvals;
  lease: Lease;
  running: Running | undefined;
}

export function gatewayTools({
  settings,
  connectors,
  notifications,
  approvals,
  lease,
  running,
}: GatewayParts): Tool[] {
  const gateway = (): Running => {
    if (!running) throw new Refusal('This needs a running gateway.');
    return running;
  };
  return [
    defineTool({
      name: 'gateway_status',
      scope: 'owner',
      effect: 'reads',
      description: 'Where the gateway listens and who has access.',
      input: {},
      run() {
        const { port, since } = gateway();
        const { name, publicUrl, folders } = settings.current;
        const localUrl = `http://127.0.0.1:${port}/mcp`;
        const data = {
          running: true,
          name,
          version: manifest.version,
          pid: process.pid,
          port,
          url: publicUrl ? `${publicUrl}/mcp` : localUrl,
          localUrl,
          publicUrl: publicUrl ?? null,
          paused: connectors.paused,
          startedAt: new Date(since).toISOString(),
          connectors: connectors.list().length,
          waitingApprovals: approvals.list().length,
          unseenNotifications: notifications.unseen(),
          desktopHolder: lease.holder?.id ?? null,
          folders,
        };
        const state = data.paused ? 'paused (homeport resume)' : 'running';
        const summary = text(
          `Homeport ${data.version} on ${name} is ${state}: pid ${data.pid}, up ${duration(Date.now() - since)}.`,
          `Local URL:  ${localUrl}`,
          `Public URL: ${publicUrl ? data.url : 'none'}`,
          `Shared:     ${folders.join(', ') || 'no folders'}`,
          `Access:     ${count(data.connectors, 'connector')}`,
          lease.holder && `Desktop:    controlled by ${lease.holder.name} (${lease.holder.id})`,
          data.waitingApprovals > 0 &&
            `${count(data.waitingApprovals, 'approval waits', 'approvals wait')}: homeport approvals`,
          data.unseenNotifications > 0 &&
            `${count(data.unseenNotifications, 'new notification')}: homeport notifications`,
        );
        return { ...summary, data };
      },
    }),
    defineTool({
      name: 'stop_gateway',
      scope: 'owner',
      effect: 'stops',
      // It cannot be undone from a phone.
      harmless: false,
      description: 'Stops the gateway once its calls in flight have finished.',
      input: {},
      run() {
        const current = gateway();
        setImmediate(() => current.stop());
        return { text: 'Homeport is stopping.', data: { pid: process.pid } };
      },
    }),
  ];
}
