import type { Database } from '../../../audit/schema.ts';
import type { Pipeline, PipelineParts } from '../../calls/pipeline.ts';
import type { CallContext, Tool } from '../../calls/tool.ts';
import type { Changes } from '../../owner/changes.ts';
import type { Notifications } from '../../owner/notifications.ts';
import type { DigestItem } from '../../owner/views.ts';
import type { Machine } from '../machine/machine.ts';
import { keepDefaultWatch, type DefaultWatchParts } from './agents/default-watch.ts';
import { Waker } from './agents/waker.ts';
import { Contexts } from './contexts.ts';
import { digestItems } from './listing.ts';
import { WatchRights } from './rights.ts';
import { Runner } from './runner.ts';
import { notify } from './telling.ts';
import { viewsOf, watchTools } from './tools.ts';
import { startUpkeep } from './upkeep.ts';
import type { Sources } from './watch-type.ts';
import { Watches } from './watches.ts';

interface Parts extends Omit<PipelineParts, 'lease'>, Sources, DefaultWatchParts {
  state: Database;
  notifications: Notifications;
  changes: Changes;
  machine: Machine;
  gatewayRuns: boolean;
  pipeline(): Pipeline;
}

export interface Watching {
  tools: Tool[];
  section: { name: string; reuses: string; read(context: CallContext): DigestItem[] };
  /** Starts the checks, and returns the way to stop them. */
  start(): () => Promise<void>;
  close(): void;
}

/** Builds the parts of watching. Until `start`, watches can be created, listed and removed, but none runs. */
export function buildWatching(given: Parts): Watching {
  const rights = new WatchRights(given.connectors, () => given.pipeline().tools);
  const contexts = new Contexts({ ...given, rights });
  const watches = new Watches({ ...given, rights });
  const parts = { ...given, rights, contexts, watches };
  const runner = new Runner(parts);
  const waker = new Waker(parts);
  watches.on('told', (record, event) => {
    notify(given.notifications, record, event);
    waker.add(record, event);
  });
  return {
    tools: watchTools(parts),
    section: {
      name: 'Watches',
      reuses: 'list_status_watches',
      read: ({ caller }) => digestItems(viewsOf(parts, caller)),
    },
    start() {
      runner.start();
      waker.start();
      const stopUpkeep = startUpkeep({ ...parts, runner });
      const stopDefault = keepDefaultWatch(parts);
      return async () => {
        stopDefault();
        stopUpkeep();
        waker.stop();
        await runner.stop();
      };
    },
    close: () => contexts.close(),
  };
}
