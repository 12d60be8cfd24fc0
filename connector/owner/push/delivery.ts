import type { Fate } from './outbox.ts';
import type { Notification } from '../views.ts';

export interface Delivery {
  notification: Notification;
  /** Those that took it. */
  channels: ('app' | 'push')[];
  /** The same in a sentence or two, with what kept a channel from it. */
  summary: string;
}

/** How many devices a notification was queued for, or why it was for none. */
export type Routing = number | 'info' | 'rationed' | 'over limit' | 'no device';

const NOT_PUSHED = {
  info: 'Severity info is never pushed.',
  rationed:
    'It was not pushed again so soon, and is repeated later if the owner is away and has not seen it.',
  'over limit': 'It was not pushed, as its sender has sent too many (limits.notificationsPerTenMinutes).',
  'no device': 'It was not pushed, as no device takes pushes. The owner can pair one: homeport console',
};

const devices = (amount: number): string => (amount === 1 ? '1 device' : `${amount} devices`);

export function describeDelivery(
  notification: Notification,
  routing: Routing,
  fates: readonly Fate[],
): Delivery {
  const stored = "Stored in the owner's Homeport app.";
  if (typeof routing === 'string')
    return { notification, channels: ['app'], summary: `${stored} ${NOT_PUSHED[routing]}` };
  const taken = fates.filter((fate) => fate === 'taken').length;
  const failed = fates.filter((fate) => fate === 'failed').length;
  const waiting = routing - taken - failed;
  const summary = [
    taken > 0 && `Pushed to ${devices(taken)}.`,
    stored,
    waiting > 0 && `The push to ${devices(waiting)} is not through yet and will be retried.`,
    failed > 0 && `The push to ${devices(failed)} failed. The owner sees why with: homeport devices`,
  ];
  return {
    notification,
    channels: taken > 0 ? ['app', 'push'] : ['app'],
    summary: summary.filter(Boolean).join(' '),
  };
}
