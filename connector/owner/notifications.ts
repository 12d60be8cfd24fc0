import { EventEmitter } from 'node:events';
import type { Database, Row } from '../../audit/schema.ts';
import { clip, redact } from '../../policy/redaction.ts';
import { Refusal } from '../../policy/refusal.ts';
import { atomically } from '../state/atomically.ts';
import type { Devices } from '../state/devices.ts';
import { digest } from '../state/secrets.ts';
import type { Settings } from '../state/settings.ts';
import { visible, withoutControls } from '../system/terminal-text.ts';
import { Alarms } from './push/alarms.ts';
import { Backlog } from './push/backlog.ts';
import { describeDelivery, type Delivery, type Routing } from './push/delivery.ts';
import { Outbox } from './push/outbox.ts';
import type { Notification, Severity } from './views.ts';

export const SEVERITIES = ['info', 'important', 'critical'] as const;
export const LONGEST_MESSAGE = 2000;
const MOST_REPEATED = 50;
const KEPT = 10_000;
const WINDOW_MS = 600_000;
const REPORT_MS = 3000;

export interface Notice {
  severity: Severity;
  /** The part or caller that it comes from. */
  source: string;
  message: string;
  /** The same for every notice about one matter. Without it, the same words are the same matter. */
  problem?: string | undefined;
  /** The place in the console that it opens. */
  link?: string | undefined;
  /** On whose behalf it is sent. A connector is capped at `important`. Only the owner is not limited in number. */
  caller?: { readonly kind: string; readonly id: string } | undefined;
  /** For news that must not be lost: past its caller's limit it is stored, and a later push names it. */
  overLimit?: 'later' | undefined;
  /** Failures are counted apart from their caller's other news, which therefore cannot crowd them out. */
  isFailure?: boolean | undefined;
  /** For a request: it is pushed at once, and not at all once this time has passed. */
  answerWithinMs?: number | undefined;
  /** Pushed to this device alone. */
  device?: string | undefined;
}

function toNotification(row: Row): Notification {
  return {
    id: Number(row.id),
    time: new Date(Number(row.time)).toISOString(),
    severity: SEVERITIES.find((severity) => severity === row.severity) ?? 'info',
    source: String(row.source),
    message: String(row.message),
    link: typeof row.link === 'string' ? row.link : null,
    seen: row.seen === 1,
  };
}

const safe = (text: string, width: number): string => clip(redact(withoutControls(text)), width);

/** What the owner should hear about. Each is stored before anyone is told. */
export class Notifications extends EventEmitter<{ added: [Notification]; seen: [] }> {
  readonly outbox: Outbox;
  readonly #db: Database;
  readonly #parts: { devices: Devices; settings: Settings };
  readonly #alarms: Alarms;
  readonly #backlog: Backlog;

  constructor(db: Database, parts: { devices: Devices; settings: Settings }) {
    super();
    this.#db = db;
    this.#parts = parts;
    this.outbox = new Outbox(db);
    this.#alarms = new Alarms(db);
    this.#backlog = new Backlog(db, this.outbox);
  }

  /** Stores it. Its pushes leave on a later turn, so it can be part of the caller's transaction. */
  add(notice: Notice): Notification {
    return this.#store(notice).notification;
  }

  /** As `add`, but waits briefly for the push services, to say which channels took it. */
  async send(notice: Notice): Promise<Delivery> {
    const { notification, routing } = this.#store(notice);
    const devices = typeof routing === 'number' ? routing : 0;
    const fates = await this.outbox.firstAttempts(notification.id, devices, REPORT_MS);
    return describeDelivery(notification, routing, fates);
  }

  /** The matter is over: its repeats end, and pushes that have not left are dropped. */
  resolve(problem: string, seen = false): void {
    const ids = this.#db
      .prepare('UPDATE notifications SET repeats = 0, seen = max(seen, ?) WHERE problem = ? RETURNING id')
      .all(Number(seen), problem);
    this.outbox.withdraw(ids.map(({ id }) => Number(id)));
    if (seen) this.emit('seen');
  }

  find(id: number): (Notification & { problem: string }) | undefined {
    const row = this.#db.prepare('SELECT * FROM notifications WHERE id = ?').get(id);
    return row && { ...toNotification(row), problem: String(row.problem) };
  }

  /** Newest first. */
  latest(limit: number, { before, severity }: { before?: number; severity?: Severity } = {}): Notification[] {
    return this.#db
      .prepare(
        'SELECT * FROM notifications WHERE id < ? AND severity = coalesce(?, severity) ORDER BY id DESC LIMIT ?',
      )
      .all(before ?? Number.MAX_SAFE_INTEGER, severity ?? null, limit)
      .map(toNotification);
  }

  unseen(): number {
    return Number(this.#db.prepare('SELECT count(*) AS n FROM notifications WHERE NOT seen').get()?.n);
  }

  markSeen(which: { ids: readonly number[] } | { through: number }): void {
    const [condition, value] =
      'ids' in which
        ? ['id IN (SELECT value FROM json_each(?))', JSON.stringify(which.ids)]
        : ['id <= ?', which.through];
    const marked = this.#db
      .prepare(`UPDATE notifications SET seen = 1 WHERE NOT seen AND ${condition} RETURNING id, problem`)
      .all(value);
    if (marked.length === 0) return;
    // The owner knows of the problem now, whichever notice of it they saw.
    this.#db
      .prepare(
        'UPDATE notifications SET repeats = 0 WHERE repeats AND problem IN (SELECT value FROM json_each(?))',
      )
      .run(JSON.stringify(marked.map(({ problem }) => problem)));
    this.outbox.withdraw(marked.map(({ id }) => Number(id)));
    this.emit('seen');
  }

  /** The newest notice of each critical problem that is neither seen nor over. */
  unanswered(): (Notification & { problem: string })[] {
    return this.#db
      .prepare('SELECT * FROM notifications WHERE repeats ORDER BY id DESC LIMIT ?')
      .all(MOST_REPEATED)
      .map((row) => ({ ...toNotification(row), problem: String(row.problem) }));
  }

  /** Those whose turn for a repeat has come, the longest silent first. */
  dueForRepeat(): { id: number; problem: string }[] {
    return this.unanswered()
      .filter(({ problem }) => this.#alarms.allowance(problem) === 'urgent')
      .map(({ id, problem }) => ({ id, problem, last: this.#alarms.lastPushed(problem) }))
      .sort((a, b) => a.last - b.last);
  }

  repeat(): void {
    for (const { id, problem } of this.dueForRepeat()) {
      if (this.#alarms.allowance(problem) === 'urgent')
        this.#raise(id, problem, this.#parts.devices.subscribed());
    }
  }

  #store(notice: Notice): { notification: Notification; routing: Routing } {
    const { caller } = notice;
    const severity =
      caller?.kind === 'connector' && notice.severity === 'critical' ? 'important' : notice.severity;
    const limited = caller?.kind === 'owner' ? undefined : caller;
    const account = limited && `${limited.id}${notice.isFailure ? ' failures' : ''}`;
    const fullUntil = account === undefined ? undefined : this.#fullUntil(account, severity);
    if (fullUntil && notice.overLimit !== 'later') throw this.#tooMany(limited?.kind, fullUntil);
    const countedFor = fullUntil ? null : (account ?? null);
    const source = visible(safe(notice.source, 100));
    const message = safe(notice.message, LONGEST_MESSAGE);
    const problem = notice.problem ?? digest(`${source}\n${message}`);
    const link = /^\/(?![/\\])[!-~]{0,300}$/.test(notice.link ?? '') ? (notice.link ?? null) : null;
    const repeats = severity === 'critical';

    const routed = atomically(this.#db, () => {
      if (repeats)
        this.#db.prepare('UPDATE notifications SET repeats = 0 WHERE repeats AND problem = ?').run(problem);
      const row = this.#db
        .prepare(
          `INSERT INTO notifications (time, severity, source, message, problem, link, connector, repeats)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING *`,
        )
        .all(Date.now(), severity, source, message, problem, link, countedFor, Number(repeats));
      const stored = toNotification(row[0] ?? {});
      this.#db.prepare('DELETE FROM notifications WHERE id <= ?').run(stored.id - KEPT);
      if (account && fullUntil)
        this.#backlog.add(account, stored, this.#parts.devices.subscribed(), fullUntil);
      return {
        notification: stored,
        routing: fullUntil ? 'over limit' : this.#route(stored, problem, notice),
      } as const;
    });
    this.emit('added', routed.notification);
    return routed;
  }

  #route({ id, severity }: Notification, problem: string, { device, answerWithinMs }: Notice): Routing {
    if (severity === 'info') return 'info';
    const devices = this.#parts.devices.subscribed().filter((each) => each === (device ?? each));
    if (devices.length === 0) return 'no device';
    if (severity === 'critical') return this.#raise(id, problem, devices);
    this.outbox.queue(id, devices, answerWithinMs !== undefined, answerWithinMs);
    return devices.length;
  }

  #raise(id: number, problem: string, devices: readonly string[]): Routing {
    const allowance = this.#alarms.allowance(problem);
    if (allowance === 'none') return 'rationed';
    this.#alarms.note(problem, allowance === 'urgent');
    this.outbox.queue(id, devices, allowance === 'urgent');
    return devices.length;
  }

  /** Critical ones are counted apart, so that an agent's chatter cannot use up its alarm. */
  #fullUntil(account: string, severity: Severity): number | undefined {
    const most = this.#parts.settings.current.limits.notificationsPerTenMinutes;
    const now = Date.now();
    const recent = this.#db
      .prepare(
        `SELECT count(*) AS n, min(time) AS first FROM notifications
         WHERE connector = ? AND time > ? AND time <= ? AND (severity = 'critical') = ?`,
      )
      .get(account, now - WINDOW_MS, now, Number(severity === 'critical'));
    return Number(recent?.n) < most ? undefined : Number(recent?.first) + WINDOW_MS;
  }

  #tooMany(kind: string | undefined, fullUntil: number): Refusal {
    const most = this.#parts.settings.current.limits.notificationsPerTenMinutes;
    const minutes = Math.ceil((fullUntil - Date.now()) / 60_000);
    return new Refusal(
      `This ${kind} has sent ${most} notifications in ten minutes (limits.notificationsPerTenMinutes), so this one was not sent. Try again in ${minutes} min.`,
    );
  }
}
