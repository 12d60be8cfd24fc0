import type { Ledger } from '../../audit/ledger.ts';
import { BY_GATEWAY } from '../../audit/record.ts';
import type { ConsoleAddress } from '../console/address.ts';
import type { Notifications } from '../owner/notifications.ts';
import type { Programs } from '../system/programs.ts';
import { ConsoleServe } from './console-serve.ts';
import { Tailscale } from './tailscale.ts';

export interface UpkeepParts {
  consoleAddress: ConsoleAddress;
  programs: Programs;
  notifications: Notifications;
  ledger: Ledger;
}

/**
 * Keeps the console's entry leading to the console. Whatever else held its port could run script
 * in the origin where the devices keep their keys, so without a listener the entry comes down.
 */
export async function keepConsoleServed(parts: UpkeepParts, signal?: AbortSignal): Promise<void> {
  const { consoleAddress: address, notifications, ledger } = parts;
  const { entry, port } = address;
  if (!entry) return;
  const tailscale = new Tailscale(parts.programs, signal);
  const serve = new ConsoleServe(tailscale, address);
  const record = { ...BY_GATEWAY, args: { host: entry.host, port }, outcome: 'ok' } as const;
  if (port === undefined) {
    if (!(await serve.close())) return;
    const message = `The console is off the tailnet until it can listen. ${address.obstacle}`;
    notifications.add({ severity: 'important', source: 'console', message });
    await ledger.append({ ...record, action: 'suspend_console' });
    return;
  }
  const node = await tailscale.node();
  // Passkeys belong to one name, and the owner agreed to one tailnet.
  if (node.host !== entry.host) return;
  const restoring = { ...record, action: 'restore_console' };
  let follows: number | undefined;
  await serve.open(
    port,
    node,
    async () => (follows = await ledger.append({ ...restoring, outcome: 'started' })),
  );
  if (follows) await ledger.append({ ...restoring, follows });
}
