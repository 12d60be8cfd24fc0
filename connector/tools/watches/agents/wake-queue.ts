import * as z from 'zod';
import type { Database } from '../../../../audit/schema.ts';
import { creatorSchema } from '../record.ts';

const wakeSchema = z.object({
  creator: creatorSchema,
  watch: z.object({ id: z.string(), name: z.string() }),
  session: z.string(),
  event: z.string(),
  note: z.string().optional(),
  /** Whether the session itself could have brought it about, so that it may be part of a loop. */
  mayLoop: z.boolean(),
});

export type QueuedWake = z.output<typeof wakeSchema>;

/** How often a session has been woken. */
export interface Woken {
  inARow: number;
  /** Those of the last hour, and at least the latest. */
  times: number[];
}

/** The wakes that are still to be sent, at most one for each watch. */
export class WakeQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(wake: QueuedWake): void {
    this.#db.prepare('DELETE FROM wakes WHERE watch = ? AND NOT sending').run(wake.watch.id);
    this.#db
      .prepare('INSERT INTO wakes (watch, body, sending) VALUES (?, ?, 0)')
      .run(wake.watch.id, JSON.stringify(wake));
  }

  /** Oldest first. */
  list(sending: boolean): (QueuedWake & { id: number })[] {
    return this.#db
      .prepare('SELECT id, body FROM wakes WHERE sending = ? ORDER BY id')
      .all(Number(sending))
      .map(({ id, body }) => ({ ...wakeSchema.parse(JSON.parse(String(body))), id: Number(id) }));
  }

  /** False if it has been removed or replaced meanwhile. */
  take(id: number): boolean {
    return this.#db.prepare('UPDATE wakes SET sending = 1 WHERE id = ?').run(id).changes > 0;
  }

  remove(id: number): void {
    this.#db.prepare('DELETE FROM wakes WHERE id = ?').run(id);
  }

  woken(session: string): Woken {
    const row = this.#db.prepare('SELECT * FROM woken_sessions WHERE session = ?').get(session);
    return { inARow: Number(row?.in_a_row ?? 0), times: row ? String(row.times).split(' ').map(Number) : [] };
  }

  noteWoken(session: string, { inARow, times }: Woken): void {
    this.#db
      .prepare('INSERT OR REPLACE INTO woken_sessions VALUES (?, ?, ?)')
      .run(session, inARow, times.join(' '));
  }
}
