import type { Database } from '../../audit/schema.ts';

/** All of the work is stored, or none. A savepoint, because the caller may have a transaction open. */
export function atomically<T>(db: Database, work: () => T): T {
  db.exec('SAVEPOINT work');
  try {
    const outcome = work();
    db.exec('RELEASE work');
    return outcome;
  } catch (error) {
    try {
      db.exec('ROLLBACK TO work; RELEASE work');
    } catch {
      // On a full disk SQLite has rolled back already.
    }
    throw error;
  }
}
