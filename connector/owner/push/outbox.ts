import { EventEmitter } from 'node:events';
import type { Database, Row } from '../../../audit/schema.ts';

/** One notification on its way to one device. */
export interface Push {
  id: number;
  notification: number;
  device: string;
  urgent: boolean;
  attempts: number;
  expiresAt: number;
}

/** What became of an attempt. */
export type Fate = 'taken' | 'retrying' | 'failed';

const DAY_MS = 86_400_000;

const toPush = (row: Row): Push => ({
  id: Number(row.id),
  notification: Number(row.notification),
  device: String(row.device),
  urgent: row.urgent === 1,
  attempts: Number(row.attempts),
  expiresAt: Number(row.expires_at),
});

/** The pushes that no push service has taken yet. They are on the disk, so a restart loses none. */
export class Outbox extends EventEmitter<{ queued: []; tried: [Push, Fate] }> {
  readonly #db: Database;

  constructor(db: Database) {
    super();
    this.#db = db;
    this.setMaxListeners(0);
  }

  /** Whether a gateway is running to send them. */
  get isServed(): boolean {
    return this.listenerCount('queued') > 0;
  }

  /** A repeat takes the place of a push of the same notification that is still waiting. */
  queue(
    notification: number,
    devices: readonly string[],
    urgent: boolean,
    lifeMs = DAY_MS,
    dueAt = Date.now(),
  ): void {
    this.withdraw([notification]);
    this.#db
      .prepare(
        `INSERT INTO pushes (notification, device, urgent, due_at, expires_at)
         SELECT ?, value, ?, ?, ? FROM json_each(?)`,
      )
      .run(notification, Number(urgent), dueAt, dueAt + lifeMs, JSON.stringify(devices));
    this.emit('queued');
  }

  /** The first few of a device's that are due, urgent ones before the rest. */
  due(device: string, limit: number): Push[] {
    return this.#db
      .prepare('SELECT * FROM pushes WHERE device = ? AND due_at <= ? ORDER BY urgent DESC, id LIMIT ?')
      .all(device, Date.now(), limit)
      .map(toPush);
  }

  /** The ids of those with a push waiting. */
  notifications(): number[] {
    return this.#db
      .prepare('SELECT DISTINCT notification FROM pushes')
      .all()
      .map((row) => Number(row.notification));
  }

  /** When the next retry is due. */
  nextDue(after: number): number {
    return Number(
      this.#db.prepare('SELECT min(due_at) AS at FROM pushes WHERE due_at > ?').get(after)?.at ?? Infinity,
    );
  }

  /** Drops what is too late, or for a device that takes no pushes any more. */
  sweep(devices: readonly string[]): void {
    this.#db
      .prepare('DELETE FROM pushes WHERE expires_at <= ? OR device NOT IN (SELECT value FROM json_each(?))')
      .run(Date.now(), JSON.stringify(devices));
  }

  retry(push: Push, at: number): void {
    this.#db.prepare('UPDATE pushes SET attempts = attempts + 1, due_at = ? WHERE id = ?').run(at, push.id);
    this.emit('tried', push, 'retrying');
  }

  finish(push: Push, fate: Exclude<Fate, 'retrying'>): void {
    this.#db.prepare('DELETE FROM pushes WHERE id = ?').run(push.id);
    this.emit('tried', push, fate);
  }

  withdraw(notifications: readonly number[]): void {
    this.#db
      .prepare('DELETE FROM pushes WHERE notification IN (SELECT value FROM json_each(?))')
      .run(JSON.stringify(notifications));
  }

  /** The fate of each device's first attempt, as far as it is known within `waitMs`. */
  firstAttempts(notification: number, devices: number, waitMs: number): Promise<Fate[]> {
    const fates = new Map<string, Fate>();
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.off('tried', onTried);
        resolve([...fates.values()]);
      };
      const onTried = (push: Push, fate: Fate): void => {
        if (push.notification === notification && fates.set(push.device, fate).size === devices) done();
      };
      const timer = setTimeout(done, devices > 0 && this.isServed ? waitMs : 0);
      this.on('tried', onTried);
    });
  }
}
