/** The part of a SQLite connection that the ledger needs. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
}

type Value = string | number | null;
export type Row = Readonly<Record<string, unknown>>;

export interface Statement {
  run(...values: Value[]): { changes: number | bigint };
  get(...values: Value[]): Row | undefined;
  all(...values: Value[]): Row[];
}

// The searchable columns are computed from the hashed body, so none can be edited apart from it.
// AUTOINCREMENT remembers the highest number ever used, which shows a cut-off end.
export const AUDIT_MIGRATIONS: readonly string[] = [
  `CREATE TABLE records (
     seq INTEGER PRIMARY KEY AUTOINCREMENT,
     body TEXT NOT NULL,
     prev TEXT NOT NULL,
     hash TEXT NOT NULL,
     time TEXT AS (iif(json_valid(body), body ->> 'time', NULL)),
     kind TEXT AS (iif(json_valid(body), body ->> 'kind', NULL)),
     caller TEXT AS (iif(json_valid(body), body ->> 'caller', NULL)),
     caller_name TEXT AS (iif(json_valid(body), body ->> 'callerName', NULL)),
     action TEXT AS (iif(json_valid(body), body ->> 'action', NULL)),
     outcome TEXT AS (iif(json_valid(body), body ->> 'outcome', NULL))
   );
   CREATE INDEX records_by_caller ON records (caller);`,
  // In the order of the records, so that appending touches one more page, whatever is appended.
  'CREATE INDEX records_to_search ON records (seq, kind, caller, caller_name, action, outcome, time)',
];

export const HIGHEST_SEQ = `SELECT max(
  coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'records'), 0),
  coalesce((SELECT max(seq) FROM records), 0))`;
