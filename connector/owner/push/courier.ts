import { clip } from '../../../policy/redaction.ts';
import type { Device, Devices, Subscription } from '../../state/devices.ts';
import type { Facts } from '../../state/facts.ts';
import type { Log } from '../../state/log.ts';
import { digest } from '../../state/secrets.ts';
import type { Settings } from '../../state/settings.ts';
import { APPROVAL_PROBLEM } from '../approvals.ts';
import type { Notifications } from '../notifications.ts';
import type { Presence } from '../presence.ts';
import type { Notification, PushMessage } from '../views.ts';
import type { Push } from './outbox.ts';
import { PushServices, type Answer } from './push-service.ts';

interface CourierParts {
  notifications: Notifications;
  devices: Devices;
  presence: Presence;
  settings: Settings;
  facts: Facts;
  log: Log;
}

const AT_ONCE = 4;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;
/** Timers stand still while the PC sleeps, so no wait is longer. */
const LOOK_MS = 60_000;

/** In any script it stays within the 3,993 bytes that a push can hold. */
function messageOf(notification: Notification & { problem: string }, pcName: string): PushMessage {
  const { id, severity, source, message, link, time, problem } = notification;
  const tag = digest(problem).slice(0, 16);
  return {
    id,
    severity,
    title: `${pcName}: ${source}`,
    body: clip(message, 400),
    link: link ?? '/activity',
    tag,
    time,
  };
}

/** Empties the outbox while the gateway runs, and repeats critical pushes. With nothing to send it sleeps. */
export class Courier {
  readonly #parts: CourierParts;
  readonly #services: PushServices;
  readonly #stopping = new AbortController();
  readonly #sending = new Map<number, { device: string; abort(): void }>();
  /** Until when a service has asked to be left alone about a device. */
  readonly #rests = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;
  #repeatedAt = 0;

  constructor(parts: CourierParts) {
    this.#parts = parts;
    this.#services = new PushServices(parts);
  }

  /** Returns the way to stop. */
  start(): () => void {
    const { notifications, devices } = this.#parts;
    // No approval outlives its gateway.
    for (const id of notifications.outbox.notifications()) {
      if (notifications.find(id)?.problem.startsWith(APPROVAL_PROBLEM)) notifications.outbox.withdraw([id]);
    }
    notifications.outbox.on('queued', () => this.wake());
    // A critical one that must wait its turn queues nothing yet.
    notifications.on('added', ({ severity }) => severity === 'critical' && this.wake());
    devices.on('changed', () => {
      for (const sending of this.#sending.values()) if (!devices.find(sending.device)) sending.abort();
      this.wake();
    });
    this.wake();
    return () => {
      this.#stopping.abort();
      clearTimeout(this.#timer);
      for (const sending of this.#sending.values()) sending.abort();
    };
  }

  wake(afterMs = 0): void {
    clearTimeout(this.#timer);
    if (!this.#stopping.signal.aborted)
      this.#timer = setTimeout(() => this.#attempt(() => this.#look()), afterMs);
  }

  /** After a failure, such as a full disk, it pauses: the same push would be due again at once. */
  #attempt(work: () => void | Promise<void>): void {
    (async () => work())().catch((error: unknown) => {
      if (this.#stopping.signal.aborted) return;
      this.#parts.log.error({ err: error }, 'pushes cannot be sent');
      this.wake(LOOK_MS);
    });
  }

  #look(): void {
    const { notifications, devices } = this.#parts;
    const { outbox } = notifications;
    const subscribed = devices.subscribed();
    const now = Date.now();
    outbox.sweep(subscribed);
    const moments = [outbox.nextDue(now)];
    for (const device of devices.list()) {
      const rest = this.#rests.get(device.id) ?? 0;
      if (rest > now) moments.push(rest);
      else this.#sendDue(device);
    }
    if (subscribed.length > 0 && notifications.unanswered().length > 0) {
      moments.push(now + LOOK_MS);
      this.#attempt(() => this.#repeat());
    }
    const next = Math.min(...moments);
    if (next < Infinity) this.wake(Math.min(next - now, LOOK_MS));
  }

  async #repeat(): Promise<void> {
    const { notifications, presence } = this.#parts;
    if (Math.abs(Date.now() - this.#repeatedAt) < LOOK_MS / 2) return;
    this.#repeatedAt = Date.now();
    if (notifications.dueForRepeat().length === 0) return;
    const atPc = await presence.recent();
    if (!atPc && !this.#stopping.signal.aborted) notifications.repeat();
  }

  #sendDue(device: Device): void {
    const { subscription } = device;
    if (typeof subscription === 'string') return;
    const room =
      AT_ONCE - [...this.#sending.values()].filter((sending) => sending.device === device.id).length;
    const due = this.#parts.notifications.outbox
      .due(device.id, AT_ONCE)
      .filter(({ id }) => !this.#sending.has(id));
    for (const push of due.slice(0, room)) this.#attempt(() => this.#send(push, device, subscription));
  }

  async #send(push: Push, { host }: Device, subscription: Subscription): Promise<void> {
    const { notifications, settings } = this.#parts;
    const notification = notifications.find(push.notification);
    const ending = new AbortController();
    this.#sending.set(push.id, { device: push.device, abort: () => ending.abort() });
    try {
      if (!notification) notifications.outbox.finish(push, 'failed');
      else {
        const message = messageOf(notification, settings.current.name);
        const parcel = { message, urgent: push.urgent, lifeMs: push.expiresAt - Date.now(), host };
        const answer = await this.#services.send(subscription, parcel, ending.signal);
        if (!this.#stopping.signal.aborted) this.#settle(push, subscription, answer);
      }
    } finally {
      this.#sending.delete(push.id);
    }
    this.wake();
  }

  #settle(push: Push, subscription: Subscription, answer: Answer): void {
    const { notifications, devices } = this.#parts;
    const now = devices.find(push.device)?.subscription;
    // The device may have subscribed anew meanwhile, and then the answer is about the old address.
    if (typeof now === 'object' && now.endpoint !== subscription.endpoint && answer.kind !== 'taken')
      return notifications.outbox.retry(push, Date.now());
    if (answer.kind === 'gone' && typeof now === 'object') return this.#drop(push, answer.cause);
    devices.update(
      push.device,
      typeof now === 'object' ? { pushProblem: 'cause' in answer ? answer.cause : null } : {},
    );
    if (answer.kind !== 'later')
      return notifications.outbox.finish(push, answer.kind === 'taken' ? 'taken' : 'failed');
    if (answer.waitMs > 0) this.#rests.set(push.device, Date.now() + answer.waitMs);
    const backoff = Math.min(FIRST_RETRY_MS * 2 ** push.attempts, LONGEST_RETRY_MS);
    return notifications.outbox.retry(push, Date.now() + Math.max(answer.waitMs, backoff));
  }

  #drop(push: Push, cause: string): void {
    const { notifications, devices } = this.#parts;
    devices.update(push.device, { subscription: 'dead', pushProblem: cause });
    notifications.outbox.finish(push, 'failed');
    notifications.add({
      severity: 'important',
      source: 'devices',
      message: `${devices.find(push.device)?.name} no longer receives pushes. Open Homeport on it and turn notifications on again.`,
      link: '/access',
    });
  }
}
