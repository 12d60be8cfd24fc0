// This device's push subscription, for the page and the service worker.
import { base64URLStringToBuffer } from '@simplewebauthn/browser';
import type { ConsoleClient } from '../../client.ts';
import type { Calls } from '../../calls.ts';
import { keep, recall } from './kept.ts';

type Pc = Pick<ConsoleClient, 'hello' | 'call'>;

/** Two at once could leave the PC with the subscription that the other has just ended. */
const alone = (work: () => Promise<void>): Promise<void> => navigator.locks.request('subscription', work);

async function replace(pc: Pc, manager: PushManager): Promise<void> {
  const applicationServerKey = base64URLStringToBuffer((await pc.hello()).pushKey);
  // An earlier one may be dead, or made for another key.
  await (await manager.getSubscription())?.unsubscribe();
  const made = await manager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const { p256dh = '', auth = '' } = made.toJSON().keys ?? {};
  const { isError, text } = await pc.call('set_push', {
    subscription: { endpoint: made.endpoint, keys: { p256dh, auth } },
  });
  if (isError) throw new Error(text);
  await keep('pushEndpoint', made.endpoint);
}

export const subscribe = (pc: Pc, manager: PushManager): Promise<void> => alone(() => replace(pc, manager));

/** Replaces one that the browser or its push service has dropped or changed. It never asks the owner. */
export function renew(pc: Pc, manager: PushManager): Promise<void> {
  return alone(async () => {
    const told = await recall('pushEndpoint');
    if (!told || Notification.permission !== 'granted') return;
    const { id } = (await recall('identity')) ?? {};
    const { data } = await pc.call<Calls['list_devices']['data']>('list_devices');
    const state = data?.find((device) => device.id === id)?.push;
    if (state === 'dead' || (state === 'on' && (await manager.getSubscription())?.endpoint !== told))
      await replace(pc, manager);
  });
}
