import type { Link } from './link.ts';
import { renew, subscribe } from './subscription.ts';
import type { WorkerNews } from './worker-news.ts';

const ARRIVAL_MS = 30_000;

/** An iPad calls itself a Mac, and only its touch screen gives it away. */
export const isAppleMobile = (): boolean =>
  /iPhone|iPad/.test(navigator.userAgent) ||
  (navigator.userAgent.includes('Macintosh') && navigator.maxTouchPoints > 1);

export const isInstalled = (): boolean =>
  matchMedia('(display-mode: standalone)').matches ||
  ('standalone' in navigator && navigator.standalone === true);

/** Returns how to stop listening. */
export function onWorkerNews(listener: (news: WorkerNews) => void): () => void {
  if (!('serviceWorker' in navigator)) return () => {};
  const onMessage = ({ data }: MessageEvent<WorkerNews>): void => listener(data);
  navigator.serviceWorker.addEventListener('message', onMessage);
  return () => navigator.serviceWorker.removeEventListener('message', onMessage);
}

/** It must be called from a tap, or Safari does not ask for the permission. */
export async function turnOnPush(link: Link): Promise<void> {
  if (!('PushManager' in window)) {
    throw new Error(
      isAppleMobile()
        ? 'An iPhone or iPad takes pushes only from the Home Screen. Add this page there, open it and pair again.'
        : 'This browser cannot take pushes.',
    );
  }
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Error(
      'Notifications are not allowed for Homeport. Allow them in the settings of this browser or phone, then try again.',
    );
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  await subscribe(link.client, pushManager);
}

export const mayNotify = (): boolean => 'Notification' in window && Notification.permission === 'granted';

/** At each visit, because not every browser tells the service worker that a subscription has ended. */
export function keepPushAlive(link: Link): void {
  if (!('PushManager' in window)) return;
  link.visits.follow(() => {
    // If it fails, Home warns once a push has been turned away, and the next visit tries again.
    navigator.serviceWorker.ready.then(({ pushManager }) => renew(link.client, pushManager)).catch(() => {});
  });
}

/** Resolves once the push has come all the way to this device. */
export function testPush(link: Link): Promise<void> {
  let stop: () => void;
  return new Promise<void>((resolve, reject) => {
    stop = onWorkerNews(({ type }) => type === 'pushed' && resolve());
    link.reply('send_test_push', {}).then(({ data, text }) => {
      if (!data?.pushed) reject(new Error(text));
      setTimeout(
        reject,
        ARRIVAL_MS,
        new Error(
          'The push service took the test, but it has not arrived. Check Focus or Do Not Disturb, and this device’s connection.',
        ),
      );
    }, reject);
  }).finally(() => stop());
}
