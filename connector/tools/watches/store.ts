import type { Database } from '../../../audit/schema.ts';
import { recordSchema, type WatchRecord } from './record.ts';

const ENDED_KEPT = 200;
const ENDED_MS = 7 * 86_400_000;

/** The watches in `state.db`, with those that ended by themselves lately. */
export class WatchStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Oldest first. */
  active(): WatchRecord[] {
    return this.#read('ended_at IS NULL');
  }

  ended(): WatchRecord[] {
    return this.#read(`ended_at > ${Date.now() - ENDED_MS}`);
  }

  save(record: WatchRecord): void {
    this.#db
      .prepare(
        `INSERT INTO watches (id, body, ended_at) VALUES (?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET body = excluded.body, ended_at = excluded.ended_at`,
      )
      .run(record.id, JSON.stringify(record), record.endedAt ?? null);
    if (record.endedAt === undefined) return;
    this.#db
      .prepare(
        `DELETE FROM watches WHERE id IN
         (SELECT id FROM watches WHERE ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT -1 OFFSET ?)`,
      )
      .run(ENDED_KEPT);
  }

  remove(id: string): void {
    this.#db.prepare('DELETE FROM watches WHERE id = ?').run(id);
    this.#db.prepare('DELETE FROM wakes WHERE watch = ?').run(id);
  }

  #read(condition: string): WatchRecord[] {
    return this.#db
      .prepare(`SELECT body FROM watches WHERE ${condition} ORDER BY rowid`)
      .all()
      .map(({ body }) => recordSchema.parse(JSON.parse(String(body))));
  }
}
