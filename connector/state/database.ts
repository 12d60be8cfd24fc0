import { closeSync, existsSync, openSync, statSync, writeFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { AUDIT_MIGRATIONS, HIGHEST_SEQ, type Database } from '../../audit/schema.ts';
import { errorMessage, Refusal } from '../../policy/refusal.ts';
import { STATE_MIGRATIONS } from './migrations.ts';

export interface Connection extends Database {
  close(): void;
}

function connect(path: string, timeout: number): Connection {
  // SQLite would make the file readable by all, and copies its mode to the journal.
  // Only a new file is touched: closing any handle drops this process's locks on it.
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch {
    // It exists, or opening it will name the cause.
  }
  return new DatabaseSync(path, { timeout });
}

/** SQLite takes a missing or emptied file for a new database, so a marker beside it says that there was one. */
function checkNotLost(path: string, marker: string): void {
  if (!existsSync(marker) || statSync(path, { throwIfNoEntry: false })?.size) return;
  throw new Refusal(
    `${path} is missing or empty, though it was in use. Restore it from a backup, or delete ${marker} to start without what it held.`,
  );
}

function open(path: string, migrations: readonly string[], soundness: string): Connection {
  const marker = `${path}.in-use`;
  checkNotLost(path, marker);
  let db: Connection | undefined;
  try {
    db = connect(path, 5000);
    const version = Number(db.prepare('PRAGMA user_version').get()?.user_version);
    if (version > migrations.length) throw new Error('a newer Homeport wrote it');
    if (version > 0 && !db.prepare(`SELECT ${soundness} AS sound`).get()?.sound)
      throw new Error('it is damaged');
    db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
    for (const [index, migration] of migrations.entries()) {
      if (index >= version)
        db.exec(`BEGIN IMMEDIATE; ${migration}; PRAGMA user_version = ${index + 1}; COMMIT`);
    }
    if (!existsSync(marker)) writeFileSync(marker, '', { mode: 0o600 });
    return db;
  } catch (error) {
    db?.close();
    const cause = errorMessage(error);
    const remedy = /damaged|malformed|not a database/.test(cause)
      ? ` Restore it from a backup, or move it away and delete ${marker}.`
      : '';
    throw new Refusal(`${path} cannot be opened: ${cause}. It was left as it is.${remedy}`);
  }
}

export const openState = (folder: string): Connection =>
  open(join(folder, 'state.db'), STATE_MIGRATIONS, "(SELECT * FROM pragma_quick_check) = 'ok'");

// Only its end is checked, as it can be large. `homeport audit verify` reads all of it.
export const openAudit = (folder: string): Connection =>
  open(join(folder, 'audit.db'), AUDIT_MIGRATIONS, `(${HIGHEST_SEQ}) >= 0`);

export function removeCache(path: string): void {
  for (const ending of ['', '-wal', '-shm']) rmSync(path + ending, { force: true });
}

/** Gives an empty cache its schema. Returns whether the cache is of this edition. */
function prepareCache(db: Connection, edition: string, schema: string): boolean {
  db.exec(`PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 4000000; PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS edition (name TEXT)`);
  const found = db.prepare('SELECT name FROM edition').get()?.name;
  if (found !== undefined) return found === edition;
  db.exec(`BEGIN IMMEDIATE; ${schema}`);
  db.prepare('INSERT INTO edition VALUES (?)').run(edition);
  db.exec('COMMIT');
  return true;
}

/** A database that can be built again, so it is not waited for to reach the disk. Another edition's is dropped. */
export function openCache(path: string, edition: string, schema: string): Connection {
  const db = connect(path, 5000);
  let usable = false;
  try {
    usable = prepareCache(db, edition, schema);
  } finally {
    // Also when it is damaged: Windows cannot delete a file that is open.
    if (!usable) db.close();
  }
  if (usable) return db;
  removeCache(path);
  return openCache(path, edition, schema);
}

/**
 * Makes this process the state folder's only writer until the result is closed; undefined when
 * another one is. The system drops the lock when its holder dies, so it is never stale.
 */
export function lockState(folder: string, waitMs: number): Connection | undefined {
  let db: Connection | undefined;
  try {
    db = connect(join(folder, 'writer.lock'), waitMs);
    db.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return db;
  } catch (error) {
    db?.close();
    if (errorMessage(error).includes('locked')) return undefined;
    throw new Refusal(`The state folder ${folder} cannot be written: ${errorMessage(error)}.`);
  }
}
