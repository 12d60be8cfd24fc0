import type { Database } from '../../../audit/schema.ts';
import { clip } from '../../../policy/redaction.ts';
import type { Notification } from '../views.ts';
import type { Outbox } from './outbox.ts';

const MOST_NAMED = 15;
const LINE_WIDTH = 100;

/** News that came past its sender's limit. One push names it as soon as the limit allows. */
export class Backlog {
  readonly #db: Database;
  readonly #outbox: Outbox;

  constructor(db: Database, outbox: Outbox) {
    this.#db = db;
    this.#outbox = outbox;
  }

  add(account: string, { source, message }: Notification, devices: readonly string[], dueAt: number): void {
    if (devices.length === 0) return;
    const problem = `backlog:${account}`;
    const waiting = this.#db
      .prepare(
        `SELECT n.id, message FROM pushes JOIN notifications n ON n.id = notification
         WHERE problem = ? AND attempts = 0 AND due_at > ?`,
      )
      .get(problem, Date.now());
    const [head = '0', ...earlier] = waiting ? String(waiting.message).split('\n') : [];
    const named = new Set([clip(message.split('\n', 1).join(), LINE_WIDTH), ...earlier]);
    const summary = [
      `${Number.parseInt(head) + 1} more came too fast to be pushed. Latest first:`,
      ...[...named].slice(0, MOST_NAMED),
    ].join('\n');
    if (waiting) {
      this.#db.prepare('UPDATE notifications SET message = ? WHERE id = ?').run(summary, Number(waiting.id));
      return;
    }
    const added = this.#db
      .prepare(
        `INSERT INTO notifications (time, severity, source, message, problem, repeats)
         VALUES (?, 'important', ?, ?, ?, 0) RETURNING id`,
      )
      .get(Date.now(), source, summary, problem);
    this.#outbox.queue(Number(added?.id), devices, false, undefined, dueAt);
  }
}
