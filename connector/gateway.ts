import { once } from 'node:events';
import { BY_GATEWAY } from '../audit/record.ts';
import manifest from '../package.json' with { type: 'json' };
import { Refusal } from '../policy/refusal.ts';
import { within } from './calls/within.ts';
import { listenForConsole } from './console/listener.ts';
import { listenForControl } from './control/server.ts';
import { buildParts, type Parts } from './parts.ts';
import { listenPublicly } from './public-listener.ts';
import { lockState } from './state/database.ts';
import { makeStateFolder, type Account } from './state/state-folder.ts';
import { reportLostHooks } from './tools/agents/local/lost-hook.ts';
import type { Running } from './tools/manage/gateway-tools.ts';
import { startWatchdog, suspendEntry } from './tunnel/watchdog.ts';

export interface GatewayOptions {
  account: Account;
  /** In place of the `port` setting. */
  port?: number | undefined;
  /** How client metadata documents are fetched. */
  fetchDocument?: typeof fetch;
}

export interface Gateway {
  parts: Parts;
  port: number;
  /** Lets calls in flight finish, then closes everything. */
  stop(): Promise<void>;
  stopped: Promise<void>;
}

const GRACE_MS = 5000;
const TALLY_MS = 60_000;
const PRUNE_MS = 3_600_000;

function keepHouse({ ledger, tally, signInFailures, settings, log }: Parts): () => Promise<void> {
  const attempt = async (work: () => unknown): Promise<void> => {
    try {
      await work();
    } catch (error) {
      log.error({ err: error }, 'the audit log cannot be written');
    }
  };
  const prune = (): void => void attempt(() => ledger.prune(settings.current.audit.retentionDays));
  const saveCounts = (): Promise<void> => attempt(() => tally.flush().then(() => signInFailures.save()));
  const timers = [setInterval(() => void saveCounts(), TALLY_MS), setInterval(prune, PRUNE_MS)];
  prune();
  return async () => {
    timers.forEach(clearInterval);
    await saveCounts();
    await attempt(() => ledger.append({ ...BY_GATEWAY, action: 'stop', outcome: 'ok' }));
  };
}

export async function startGateway({
  account,
  port,
  fetchDocument = fetch,
}: GatewayOptions): Promise<Gateway> {
  makeStateFolder(account.stateFolder);
  const lock = lockState(account.stateFolder, 1000);
  if (!lock)
    throw new Refusal(
      `Homeport is already running from ${account.stateFolder}. See it with: homeport status`,
    );

  // Undone in reverse, whether the start fails half-way or the gateway stops.
  const undo: (() => unknown)[] = [() => lock.close()];
  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort').then(async () => {
    for (const step of undo.toReversed()) await step();
  });
  const stop = (): Promise<void> => {
    stopping.abort();
    return stopped;
  };

  try {
    const running: Running = { port: 0, since: Date.now(), stop: () => void stop() };
    const parts = buildParts(account, running);
    undo.push(() => parts.close());

    const server = await listenPublicly(parts, port ?? parts.settings.current.port, fetchDocument).catch(
      async (error: unknown) => {
        await suspendEntry(parts);
        throw error;
      },
    );
    undo.push(async () => {
      await within(500, once(server.close(), 'close'));
      server.closeAllConnections();
    });
    const address = server.address();
    if (typeof address === 'object' && address) running.port = address.port;

    undo.push(await listenForConsole(parts, running.port, (port ?? parts.settings.current.port) === 0));

    const args = { version: manifest.version, port: running.port };
    await parts.ledger.append({ ...BY_GATEWAY, action: 'start', args, outcome: 'ok' });
    undo.push(keepHouse(parts), parts.courier.start());
    undo.push(parts.probe.attach(server), startWatchdog(parts));
    undo.push(parts.talking.start());
    reportLostHooks(account.stateFolder, parts.notifications);
    undo.push(await listenForControl(account.stateFolder, parts.pipeline));
    const endLease = (): Promise<void> => parts.lease.end('The gateway stopped.');
    // Desktop control gets no grace. It is ended again afterwards, in case a call in flight started it.
    undo.push(endLease, () => Promise.all([parts.pipeline.close(GRACE_MS), endLease()]));
    undo.push(parts.watching.start());
    return { parts, port: running.port, stop, stopped };
  } catch (error) {
    await stop();
    throw error;
  }
}
