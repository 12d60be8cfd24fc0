// The service worker: it shows pushes, and keeps the app's own files so that it opens with no connection.
import type { PushMessage } from '../../../owner/views.ts';
import { ConsoleClient } from '../../client.ts';
import { recall } from '../link/kept.ts';
import { renew } from '../link/subscription.ts';
import type { WorkerNews } from '../link/worker-news.ts';

declare const self: ServiceWorkerGlobalScope;
declare const BUILD: { version: string; files: string[] };

/** With Tailscale off, a request hangs and never fails. */
const PATIENCE_MS = 2500;

const isPush = (value: unknown): value is PushMessage =>
  typeof value === 'object' && value !== null && 'link' in value;
const pages = (): Promise<readonly WindowClient[]> =>
  self.clients.matchAll({ type: 'window', includeUncontrolled: true });
const kept = (path: string): Promise<Response | undefined> =>
  caches.match(path, { cacheName: BUILD.version, ignoreVary: true });

async function install(): Promise<void> {
  await (await caches.open(BUILD.version)).addAll(BUILD.files);
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  for (const name of await caches.keys()) if (name !== BUILD.version) await caches.delete(name);
  await self.clients.claim();
}

/** The PC's page comes first, so that an update shows at once. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request);
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const answer = await Promise.race([fresh.catch(() => undefined), late]);
  // Tailscale answers 502 for a gateway that is not running.
  return answer && answer.status < 500 ? answer : ((await kept('/index.html')) ?? fresh);
}

async function show(data: PushMessageData | null): Promise<void> {
  const pushed: unknown = data?.json();
  if (!isPush(pushed)) throw new Error('This push is not one of ours.');
  const { title, body, ...message } = pushed;
  const options = {
    body,
    tag: message.tag,
    data: message,
    icon: '/icon-192.png',
    badge: '/badge.png',
    timestamp: Date.parse(message.time),
    // A repeat replaces the last one, and must ring again.
    renotify: true,
    requireInteraction: message.severity === 'critical',
  };
  await self.registration.showNotification(title, options);
  for (const open of await pages())
    open.postMessage({ type: 'pushed', link: message.link } satisfies WorkerNews);
}

async function openPlace(link: string): Promise<void> {
  const [open] = await pages();
  open?.postMessage({ type: 'tapped', link } satisfies WorkerNews);
  await (open ? open.focus() : self.clients.openWindow(`/#${link}`));
}

const pc = async (): Promise<ConsoleClient> => new ConsoleClient({ origin: '' }, await recall('identity'));

async function markSeen(id: number): Promise<void> {
  await (
    await pc()
  ).call('mark_notifications_seen', {
    ids: [id],
  });
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (request.method !== 'GET' || origin !== location.origin) return;
  if (request.mode === 'navigate') event.respondWith(page(request));
  else if (BUILD.files.includes(pathname))
    event.respondWith(kept(pathname).then((file) => file ?? fetch(request)));
});

// Safari ends a subscription after three pushes that showed nothing, so even an unreadable one shows.
self.addEventListener('push', (event) =>
  event.waitUntil(
    show(event.data).catch(() =>
      self.registration.showNotification('Homeport', { body: 'Open the app to see what is new.' }),
    ),
  ),
);

self.addEventListener('pushsubscriptionchange', (event) =>
  event.waitUntil(pc().then((client) => renew(client, self.registration.pushManager))),
);

self.addEventListener('notificationclick', (event) => {
  const message: unknown = event.notification.data;
  event.notification.close();
  const work = isPush(message) ? [openPlace(message.link), markSeen(message.id)] : [openPlace('/activity')];
  event.waitUntil(Promise.allSettled(work));
});
