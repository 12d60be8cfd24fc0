import type { Database } from '../../../audit/schema.ts';

const HOUR_MS = 3_600_000;
const QUIET_MS = 15 * 60_000;
const PER_HOUR = 3;

/** Rations critical pushes: one for a problem in 15 minutes, and three urgent ones an hour in all. */
export class Alarms {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** How a problem may be pushed now. One that is news still goes out when the hour's urgent ones are spent. */
  allowance(problem: string): 'urgent' | 'ordinary' | 'none' {
    const now = Date.now();
    // Either way from now: a clock that was set back must not silence a problem for long.
    const hour = this.#db
      .prepare(
        `SELECT total(urgent) AS urgent, total(own) AS own, total(own AND age < ?) AS lately
         FROM (SELECT urgent, problem = ? AS own, abs(time - ?) AS age FROM alarms) WHERE age < ?`,
      )
      .get(QUIET_MS, problem, now, HOUR_MS);
    if (Number(hour?.own) >= PER_HOUR || Number(hour?.lately) > 0) return 'none';
    if (Number(hour?.urgent) < PER_HOUR) return 'urgent';
    return hour?.own === 0 ? 'ordinary' : 'none';
  }

  /** Zero if it was not pushed within the hour. */
  lastPushed(problem: string): number {
    return Number(
      this.#db.prepare('SELECT max(time) AS time FROM alarms WHERE problem = ?').get(problem)?.time,
    );
  }

  note(problem: string, urgent: boolean): void {
    const now = Date.now();
    this.#db.prepare('DELETE FROM alarms WHERE time <= ?').run(now - HOUR_MS);
    this.#db.prepare('INSERT INTO alarms VALUES (?, ?, ?)').run(problem, now, Number(urgent));
  }
}
