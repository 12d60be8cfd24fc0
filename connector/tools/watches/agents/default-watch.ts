import type { EventEmitter } from 'node:events';
import { OWNER } from '../../../calls/caller.ts';
import { connectedAgents } from '../../../state/connected-agents.ts';
import type { Facts } from '../../../state/facts.ts';
import type { Log } from '../../../state/log.ts';
import type { Settings } from '../../../state/settings.ts';
import { proposeWatch, type CreationParts } from '../creation.ts';
import { sessionWatch } from '../types/session.ts';

export interface DefaultWatchParts {
  stateFolder: string;
  facts: Facts;
  settings: Settings;
  agentLink: EventEmitter<{ changed: [] }>;
  log: Log;
}

const NAME = 'Agents';
/** The turn length for which the watch was last made, or 0. While that stands, one that the owner removed stays so. */
const FACT = 'default watch';

async function renew(parts: DefaultWatchParts & CreationParts, signal: AbortSignal): Promise<void> {
  const { stateFolder, facts, settings, watches, contexts } = parts;
  const seconds = connectedAgents(stateFolder).length > 0 ? settings.current.watches.agentTurnSeconds : 0;
  const made = Number(facts.get(FACT) ?? 0);
  if (made === seconds) return;
  watches.remove(
    watches
      .of(OWNER)
      .filter(
        ({ creator, type, record: { name, args } }) =>
          creator.kind === 'owner' && type === sessionWatch && name === NAME && args.seconds === made,
      ),
  );
  if (seconds > 0) {
    const context = {
      ...contexts.for({ creator: OWNER, type: sessionWatch, wakes: false }, signal),
      caller: OWNER,
    };
    const proposal = await proposeWatch(parts, sessionWatch, { name: NAME, when: 'ends', seconds }, context);
    await proposal.run(context, '');
  }
  facts.set(FACT, String(seconds));
}

/** While agents are connected, the owner hears of each long turn that finishes, fails or stalls. */
export function keepDefaultWatch(parts: DefaultWatchParts & CreationParts): () => void {
  const { settings, agentLink, log } = parts;
  const stopping = new AbortController();
  let last = Promise.resolve();
  const update = (): void => {
    last = last
      .then(() => renew(parts, stopping.signal))
      .catch((error: unknown) => {
        if (!stopping.signal.aborted) log.error({ err: error }, "the watch of agents' turns cannot be made");
      });
  };
  settings.on('changed', update);
  agentLink.on('changed', update);
  update();
  return () => {
    stopping.abort();
    settings.off('changed', update);
    agentLink.off('changed', update);
  };
}
