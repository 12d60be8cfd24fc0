import { EventEmitter } from 'node:events';
import { BY_GATEWAY, chainHash, GENESIS, type Entry, type Head } from './record.ts';
import { HIGHEST_SEQ, type Database, type Statement } from './schema.ts';

interface Waiting {
  entry: Entry;
  time: string;
  resolve(seq: number): void;
  reject(error: unknown): void;
}

export const PRUNE_ACTION = 'prune';
const DAY_MS = 86_400_000;
const CLOCK_TRUST_DAYS = 30;

/** Appends to the hash chain. */
export class Ledger extends EventEmitter<{ written: [Entry] }> {
  readonly #db: Database;
  readonly #insert: Statement;
  readonly #head: Statement;
  #waiting: Waiting[] = [];

  constructor(db: Database) {
    super();
    this.#db = db;
    this.#insert = db.prepare('INSERT INTO records (seq, body, prev, hash) VALUES (?, ?, ?, ?)');
    this.#head = db.prepare(
      `SELECT (${HIGHEST_SEQ}) AS seq, (SELECT hash FROM records ORDER BY seq DESC LIMIT 1) AS hash`,
    );
  }

  /** Resolves with the record's number once it is on the disk. Entries of one turn share a flush. */
  append(entry: Entry): Promise<number> {
    return new Promise((resolve, reject) => {
      const waiting = this.#waiting.push({ entry, time: new Date().toISOString(), resolve, reject });
      if (waiting === 1) setImmediate(() => this.flush());
    });
  }

  flush(): void {
    const batch = this.#waiting;
    if (batch.length === 0) return;
    this.#waiting = [];
    try {
      const first = this.#transaction(() => this.#write(batch));
      batch.forEach((waiting, index) => waiting.resolve(first + index));
      for (const { entry } of batch) this.emit('written', entry);
    } catch (error) {
      for (const waiting of batch) waiting.reject(error);
    }
  }

  /**
   * Removes records by age alone, and notes in the chain where it now starts. The newest of the old
   * records stays: its time, which the chain binds, is the proof that nothing recent was removed.
   */
  prune(retentionDays: number): void {
    const now = Date.now();
    const before = new Date(now - retentionDays * DAY_MS).toISOString();
    const kept = this.#db
      .prepare('SELECT seq, time FROM records WHERE time >= ? OR time IS NULL ORDER BY seq LIMIT 1')
      .get(before);
    // A clock that jumps ahead makes everything look old. It is believed once it has held for a while.
    const trustedAfterMs = Math.min(CLOCK_TRUST_DAYS, retentionDays / 2) * DAY_MS;
    if (!kept || !(now - Date.parse(String(kept.time)) >= trustedAfterMs)) return;
    const last = this.#db
      .prepare('SELECT seq, hash FROM records WHERE seq < ? ORDER BY seq DESC LIMIT 1 OFFSET 1')
      .get(Number(kept.seq));
    if (!last) return;
    const args = { through: Number(last.seq), hash: String(last.hash), before };
    const entry: Entry = { ...BY_GATEWAY, action: PRUNE_ACTION, args, outcome: 'ok' };
    this.#transaction(() => {
      this.#write([{ entry, time: new Date(now).toISOString() }]);
      this.#db.prepare('DELETE FROM records WHERE seq <= ?').run(args.through);
    });
  }

  /** Returns the number of the first record written. */
  #write(batch: readonly Pick<Waiting, 'entry' | 'time'>[]): number {
    const row = this.#head.get();
    let head: Head = { seq: Number(row?.seq), hash: typeof row?.hash === 'string' ? row.hash : GENESIS.hash };
    const first = head.seq + 1;
    for (const { entry, time } of batch) {
      const seq = head.seq + 1;
      const body = JSON.stringify({ seq, time, ...entry });
      const hash = chainHash(head.hash, body);
      this.#insert.run(seq, body, head.hash, hash);
      head = { seq, hash };
    }
    return first;
  }

  #transaction<T>(work: () => T): T {
    this.#db.exec('BEGIN IMMEDIATE');
    try {
      const outcome = work();
      this.#db.exec('COMMIT');
      return outcome;
    } catch (error) {
      try {
        this.#db.exec('ROLLBACK');
      } catch {
        // On a full disk SQLite has rolled back already.
      }
      throw error;
    }
  }
}
