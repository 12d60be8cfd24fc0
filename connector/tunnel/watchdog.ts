import { setTimeout as sleep } from 'node:timers/promises';
import { BY_GATEWAY } from '../../audit/record.ts';
import { errorMessage } from '../../policy/refusal.ts';
import type { Severity } from '../owner/views.ts';
import type { Facts } from '../state/facts.ts';
import { ConsoleUpkeep, type UpkeepParts } from './console-upkeep.ts';
import { Broken, inWords } from './finding.ts';
import type { Funnel } from './funnel.ts';
import type { Entry } from './publication.ts';
import { keyWarning, requireFunnelAllowed, requireReady } from './tailnet-node.ts';
import type { Tunnel } from './tunnel.ts';

interface WatchdogParts extends UpkeepParts {
  tunnel: Tunnel;
  facts: Facts;
}

/** Tailscale is often still starting at the first look after a boot or a wake. */
const LOOKS_BEFORE_ALARM = 3;
const LONGEST_BACKOFF = 30;

const tailnetOf = (host: string): string => host.slice(host.indexOf('.'));

function repairNews(before: Entry, host: string, port: number): string {
  if (before.host !== host)
    return `This PC was renamed in Tailscale, so the connector URL is now https://${host}/mcp. Add the connector again in each chat.`;
  if (before.port !== port) return `Funnel now leads to the gateway's new port, ${port}.`;
  return 'The Funnel entry was lost, and Homeport put it back. To take it down for good: homeport unpublish';
}

class Watchdog {
  readonly #parts: WatchdogParts;
  readonly #signal: AbortSignal;
  #badLooks = 0;
  #failedRepairs = 0;

  constructor(parts: WatchdogParts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
  }

  async run(): Promise<void> {
    const { tunnel, settings, log } = this.#parts;
    const signal = this.#signal;
    const upkeep = new ConsoleUpkeep(this.#parts);
    while (!signal.aborted) {
      await tunnel
        .inTurn(() => this.#look().finally(() => upkeep.look(signal)))
        .catch((error: unknown) => signal.aborted || log.error({ err: error }, 'the watchdog failed'));
      // Each attempt at a repair is a record in the audit log.
      const backoff = Math.min(2 ** this.#failedRepairs, LONGEST_BACKOFF);
      await sleep(settings.current.tunnel.checkSeconds * 1000 * backoff, 0, { signal }).catch(() => 0);
    }
    await tunnel.inTurn(() => upkeep.leave());
  }

  async #look(): Promise<void> {
    const { tunnel, facts } = this.#parts;
    const entry = tunnel.publication.wanted;
    let repaired = false;
    try {
      if (entry) repaired = await this.#keep(entry, await tunnel.funnel(this.#signal));
    } catch (error) {
      if (!(error instanceof Broken)) throw error;
      if (++this.#badLooks >= LOOKS_BEFORE_ALARM)
        this.#tell(
          'outage',
          error.finding.detail,
          'critical',
          `Chats may have lost this PC. ${error.message}`,
        );
      return;
    }
    this.#badLooks = this.#failedRepairs = 0;
    if (!facts.get('tunnel.told.outage')) return;
    facts.set('tunnel.told.outage', '');
    this.#parts.notifications.resolve('tunnel:outage');
    if (entry && !repaired) this.#notify('info', 'Tailscale serves Homeport again.');
  }

  /** Returns whether the owner was told of a repair. */
  async #keep(entry: Entry, funnel: Funnel): Promise<boolean> {
    const { tunnel } = this.#parts;
    const { node } = funnel;
    requireReady(node);
    // The owner agreed to publish in one tailnet. Another may be an employer's.
    if (tailnetOf(node.host) !== tailnetOf(entry.host)) {
      throw new Broken(
        `Homeport was published as ${entry.host}, but this PC is now ${node.host}, in another tailnet.`,
        'Switch back, or to publish it there run: homeport publish',
      );
    }
    const expiry = keyWarning(node);
    if (expiry) this.#tell('expiry', expiry.detail, 'important', inWords(expiry));
    requireFunnelAllowed(node);
    if ((await funnel.isOpen()) && entry.host === node.host && entry.port === tunnel.port) return false;

    this.#failedRepairs++;
    await this.#repair(funnel);
    const news = repairNews(entry, node.host, tunnel.port);
    // Something that keeps removing the entry is worth one notification a day.
    const subject = `${new Date().toDateString()} ${news}`;
    return this.#tell('repair', subject, entry.host === node.host ? 'info' : 'critical', news);
  }

  async #repair(funnel: Funnel): Promise<void> {
    const { tunnel, ledger } = this.#parts;
    const record = {
      ...BY_GATEWAY,
      action: 'restore_funnel',
      args: { host: funnel.node.host, port: tunnel.port },
    };
    await ledger.append({ ...record, outcome: 'started' });
    try {
      await funnel.open();
    } catch (error) {
      await ledger.append({ ...record, outcome: 'error', detail: errorMessage(error) });
      throw error;
    }
    await ledger.append({ ...record, outcome: 'ok' });
  }

  /** Notifies, unless `subject` is the last thing said on this topic, also before a restart. */
  #tell(topic: string, subject: string, severity: Severity, message: string): boolean {
    const { facts } = this.#parts;
    if (facts.get(`tunnel.told.${topic}`) === subject) return false;
    this.#notify(severity, message, `tunnel:${topic}`);
    facts.set(`tunnel.told.${topic}`, subject);
    return true;
  }

  #notify(severity: Severity, message: string, problem?: string): void {
    this.#parts.notifications.add({ severity, source: 'tunnel', message, problem });
  }
}

/** For a gateway that cannot listen: its entry would put whatever holds the port on the internet. */
export async function suspendEntry(parts: WatchdogParts): Promise<void> {
  const { tunnel, notifications, ledger, log } = parts;
  await new ConsoleUpkeep(parts).leave();
  try {
    const { entry } = tunnel.publication;
    if (!entry || !(await (await tunnel.funnel()).suspend(entry))) return;
    const { host, port } = entry;
    const message = `Homeport cannot start, so it took its Funnel entry down until it can. Any other program on port ${port} was on the internet until now.`;
    notifications.add({ severity: 'critical', source: 'tunnel', message });
    await ledger.append({ ...BY_GATEWAY, action: 'suspend_funnel', args: { host, port }, outcome: 'ok' });
  } catch (error) {
    log.warn({ cause: errorMessage(error) }, 'the Funnel entry may lead to another program');
  }
}

/** Keeps the owner's Funnel and Serve entries in place. Returns the way to stop. */
export function startWatchdog(parts: WatchdogParts): () => Promise<void> {
  const stopping = new AbortController();
  const running = new Watchdog(parts, stopping.signal).run();
  return () => {
    stopping.abort();
    return running;
  };
}
