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
    const recent = this.#db.prepare('SELECT * FROM alarms WHERE abs(time - ?) < ?').all(now, HOUR_MS);
    const own = recent.filter((row) => row.problem === problem);
    if (own.length >= PER_HOUR || own.some(({ time }) => Math.abs(now - Number(time)) < QUIET_MS))
      return 'none';
    if (recent.filter(({ urgent }) => urgent === 1).length < PER_HOUR) return 'urgent';
    return own.length === 0 ? 'ordinary' : 'none';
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
