import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Row, Statement } from '../../../../audit/schema.ts';
import { openCache, type Connection } from '../../../state/database.ts';

/**
 * An index serves only the code that wrote it, since other code may read or redact otherwise.
 * This thread's bundle holds that code, or imports it under names that are made from its contents.
 */
const edition = (): string =>
  createHash('sha256')
    .update(readFileSync(new URL(import.meta.url)))
    .digest('hex');

const BATCH_CHARACTERS = 2_500_000;

const SCHEMA = `
  CREATE TABLE transcripts (id INTEGER PRIMARY KEY, known TEXT NOT NULL, memory TEXT NOT NULL, spent TEXT);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY, first INTEGER NOT NULL, entries TEXT NOT NULL);
  CREATE VIRTUAL TABLE words USING fts5(text, content='', contentless_delete=1, tokenize='ascii');
  INSERT INTO words (words, rank) VALUES ('hashsize', 8000000), ('automerge', 16), ('crisismerge', 32);
  CREATE TABLE replies (
    transcript INTEGER, key TEXT, born REAL, time INTEGER, model TEXT, aside INTEGER,
    input INTEGER, output INTEGER, cacheRead INTEGER, cacheWrite INTEGER, hourWrite INTEGER,
    PRIMARY KEY (transcript, key)
  ) WITHOUT ROWID;
  CREATE INDEX replies_by_key ON replies (key)`;

/** The index's database. It is a cache: anything wrong with it is mended by deleting it. */
export class Store {
  readonly #db: Connection;
  readonly #statements = new Map<string, Statement>();
  readonly #unindexed = new Map<number, string>();
  #characters = 0;
  #isWriting = false;

  constructor(path: string) {
    this.#db = openCache(path, edition(), SCHEMA);
  }

  rows(sql: string, ...values: (string | number)[]): Row[] {
    return this.#prepared(sql).all(...values);
  }

  /** Writes gather in one transaction until `commit`. */
  write(sql: string, ...values: (string | number | null)[]): void {
    if (!this.#isWriting) this.#db.exec('BEGIN IMMEDIATE');
    this.#isWriting = true;
    this.#prepared(sql).run(...values);
  }

  /**
   * Queues text for the full-text index. Most other writes make FTS5 flush what it holds, and merging
   * a thousand small segments costs more than all the rest of the indexing.
   */
  index(chunk: number, text: string): void {
    this.#unindexed.set(chunk, text);
    this.#characters += text.length;
    if (this.#characters > BATCH_CHARACTERS) this.#flush();
  }

  unindex(chunk: number): void {
    if (!this.#unindexed.delete(chunk)) this.write('DELETE FROM words WHERE rowid = ?', chunk);
  }

  commit(): void {
    this.#flush();
    if (this.#isWriting) this.#db.exec('COMMIT');
    this.#isWriting = false;
  }

  /** What is not committed is dropped. */
  close(): void {
    this.#db.close();
  }

  #flush(): void {
    for (const [chunk, text] of [...this.#unindexed].sort(([a], [b]) => a - b))
      this.write('INSERT INTO words (rowid, text) VALUES (?, ?)', chunk, text);
    this.#unindexed.clear();
    this.#characters = 0;
  }

  #prepared(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

/** A column of JSON that this edition wrote, known by one of its fields or, for a list, by being one. */
export function stored<T extends object>(json: unknown, field: keyof T & string): T {
  const isAsWritten = (value: unknown): value is T =>
    typeof value === 'object' && value !== null && field in value;
  const value: unknown = JSON.parse(String(json));
  if (isAsWritten(value)) return value;
  throw new Error('The session index is damaged');
}
