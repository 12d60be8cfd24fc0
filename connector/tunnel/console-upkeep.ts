import type { Ledger } from '../../audit/ledger.ts';
import { BY_GATEWAY } from '../../audit/record.ts';
import { errorMessage } from '../../policy/refusal.ts';
import type { ConsoleAddress } from '../console/address.ts';
import type { Notifications } from '../owner/notifications.ts';
import type { Log } from '../state/log.ts';
import type { Settings } from '../state/settings.ts';
import type { Programs } from '../system/programs.ts';
import { ConsoleServe } from './console-serve.ts';
import { Broken } from './finding.ts';
import { Tailscale } from './tailscale.ts';

export interface UpkeepParts {
  consoleAddress: ConsoleAddress;
  programs: Programs;
  notifications: Notifications;
  settings: Settings;
  ledger: Ledger;
  log: Log;
}

/** `homeport stop` waits 15 s, and calls in flight can take five of them. */
const LEAVING_MS = 5000;
const LOOKS_AT_REST = 5;

/**
 * Has the console's entry lead to the console, or nowhere. Whatever else held its port could run
 * script in the origin where the devices keep their keys.
 */
export class ConsoleUpkeep {
  readonly #parts: UpkeepParts;
  #restsUntil = 0;

  constructor(parts: UpkeepParts) {
    this.#parts = parts;
  }

  /** Its outages are the doctor's to explain: the owner who needs the console sees them at once. */
  async look(signal: AbortSignal): Promise<void> {
    const { entry, port, obstacle } = this.#parts.consoleAddress;
    if (!entry || Date.now() < this.#restsUntil) return;
    if (port === undefined) return this.#suspend(signal, obstacle);
    await this.#restore(entry.host, port, signal).catch(async (error: unknown) => {
      if (!(error instanceof Broken)) throw error;
      if (port !== entry.port) await this.#suspend(signal, error.message);
    });
  }

  /** For a gateway that stops, or cannot start. The next start puts the entry back. */
  leave(): Promise<void> {
    return this.#suspend(AbortSignal.timeout(LEAVING_MS));
  }

  async #restore(host: string, port: number, signal: AbortSignal): Promise<void> {
    const { programs, consoleAddress, ledger, settings } = this.#parts;
    const tailscale = new Tailscale(programs, signal);
    const node = await tailscale.node();
    // Passkeys belong to one name, and the owner agreed to one tailnet.
    if (node.host !== host) return;
    const record = { ...BY_GATEWAY, action: 'restore_console', args: { host, port } };
    let follows: number | undefined;
    try {
      await new ConsoleServe(tailscale, consoleAddress).open(
        port,
        node,
        async () => (follows = await ledger.append({ ...record, outcome: 'started' })),
      );
    } catch (error) {
      if (follows) {
        // Each attempt is in the audit log, so they are spaced out. Waiting for Tailscale to start is none.
        this.#restsUntil = Date.now() + settings.current.tunnel.checkSeconds * 1000 * LOOKS_AT_REST;
        await ledger.append({ ...record, follows, outcome: 'error', detail: errorMessage(error) });
      }
      throw error;
    }
    if (follows) await ledger.append({ ...record, follows, outcome: 'ok' });
  }

  /** With a `cause`, the owner is told. */
  async #suspend(signal: AbortSignal, cause?: string): Promise<void> {
    const { programs, consoleAddress, notifications, ledger, log } = this.#parts;
    const { entry } = consoleAddress;
    try {
      if (!entry || !(await new ConsoleServe(new Tailscale(programs, signal), consoleAddress).close()))
        return;
      const message = `The console is off the tailnet. ${cause}`;
      if (cause) notifications.add({ severity: 'important', source: 'console', message });
      const args = { host: entry.host, port: entry.port };
      await ledger.append({ ...BY_GATEWAY, action: 'suspend_console', args, outcome: 'ok' });
    } catch (error) {
      log.warn({ cause: errorMessage(error) }, "the console's entry may lead to another program");
    }
  }
}
