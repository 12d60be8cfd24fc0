// A program answers a ping only after the events that came before it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { XEvent } from 'x11';
import type { Connection } from './connection.ts';
import { SUBSTRUCTURE_NOTIFY } from './window-changes.ts';

/** For a program that takes no pings. */
const GRACE_MS = 200;

export async function ping(x: Connection, window: number | undefined, timeoutMs: number): Promise<boolean> {
  const [protocols, pingAtom] = await Promise.all([x.atom('WM_PROTOCOLS'), x.atom('_NET_WM_PING')]);
  const spoken = window ? await x.numbers(window, 'WM_PROTOCOLS').catch((): number[] => []) : [];
  if (!window || !spoken.includes(pingAtom)) return sleep(GRACE_MS, true);
  const stamp = Math.floor(performance.now());
  return new Promise((resolve) => {
    const finish = (answered: boolean): void => {
      clearTimeout(timer);
      x.client.off('event', onEvent);
      resolve(answered);
    };
    const onEvent = ({ name, data }: XEvent): void => {
      if (name === 'ClientMessage' && data?.[0] === pingAtom && data[1] === stamp) finish(true);
    };
    const timer = setTimeout(finish, timeoutMs, false);
    // Answers go to the root window, for whoever has asked for these events.
    x.client.on('event', onEvent).ChangeWindowAttributes(x.root, { eventMask: SUBSTRUCTURE_NOTIFY });
    x.client.SendClientMessage(window, window, protocols, 32, [pingAtom, stamp, window, 0, 0], 0);
  });
}
