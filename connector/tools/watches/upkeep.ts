import type { Notifications } from '../../owner/notifications.ts';
import type { Log } from '../../state/log.ts';
import type { Settings } from '../../state/settings.ts';
import type { Programs } from '../../system/programs.ts';
import { KeepAwake } from './awake/keep-awake.ts';
import type { Runner } from './runner.ts';
import { WATCH_TYPES } from './types/all.ts';
import type { Sources, WatchType } from './watch-type.ts';
import type { Watches } from './watches.ts';

interface Parts extends Sources {
  watches: Watches;
  runner: Runner;
  settings: Settings;
  programs: Programs;
  notifications: Notifications;
  log: Log;
}

/** News comes in bursts, which one check can take together. */
const NUDGE_MS = 250;

/** Runs what the watches of the moment need, and nothing else: the sources that they follow, and the hold on sleep. */
export function startUpkeep(parts: Parts): () => void {
  const { watches, runner, settings, log } = parts;
  const awake = new KeepAwake(parts, (error) => log.error({ err: error }, 'the PC cannot be kept awake'));
  const following = new Map<WatchType, (() => void) | undefined>();
  const nudge = (type: WatchType): void => {
    for (const watch of watches.all.values()) if (watch.type === type) runner.nudge(watch, NUDGE_MS);
  };
  const serve = (all = [...watches.all.values()]): void => {
    const isAtWork = all.some(({ watcher, record }) => watcher.isAtWork?.(record.state));
    awake.set(settings.current.watches.keepAwake && isAtWork);
    for (const type of WATCH_TYPES) {
      const isWanted = all.some((watch) => watch.type === type);
      if (isWanted === following.has(type)) continue;
      following.get(type)?.();
      if (isWanted)
        following.set(
          type,
          type.follow?.(parts, () => nudge(type)),
        );
      else following.delete(type);
    }
  };
  watches.on('changed', serve);
  settings.on('changed', serve);
  serve();
  return () => {
    watches.off('changed', serve);
    settings.off('changed', serve);
    serve([]);
  };
}
