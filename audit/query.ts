import { parseBody, type AuditRecord } from './record.ts';
import type { Database, Row } from './schema.ts';

export interface Filter {
  /** A connector's id or name. */
  caller?: string | undefined;
  action?: string | undefined;
  kind?: string | undefined;
  outcome?: string | undefined;
  /** ISO times. */
  since?: string | undefined;
  until?: string | undefined;
}

const CONDITIONS: readonly (readonly [keyof Filter, string])[] = [
  ['caller', '? IN (caller, caller_name)'],
  ['action', 'action = ?'],
  ['kind', 'kind = ?'],
  ['outcome', 'outcome = ?'],
  ['since', 'time >= ?'],
  ['until', 'time <= ?'],
];
const PAGE = 1000;

export function conditionsOf(filter: Filter): { conditions: string[]; values: string[] } {
  const used = CONDITIONS.filter(([key]) => filter[key] !== undefined);
  return {
    conditions: used.map(([, condition]) => condition),
    values: used.map(([key]) => filter[key] ?? ''),
  };
}

function select(db: Database, filter: Filter, after: number, order: 'ASC' | 'DESC', limit: number): Row[] {
  const { conditions, values } = conditionsOf(filter);
  const where = ['seq > ?', ...conditions].join(' AND ');
  return db
    .prepare(`SELECT seq, body, prev, hash FROM records WHERE ${where} ORDER BY seq ${order} LIMIT ?`)
    .all(after, ...values, limit);
}

/** Stored rows in order, a page at a time, so that a long ledger is never in memory at once. */
export function* rows(db: Database, filter: Filter = {}, after = Number.MIN_SAFE_INTEGER): Generator<Row> {
  for (let page = select(db, filter, after, 'ASC', PAGE); page.length > 0;) {
    yield* page;
    page = select(db, filter, Number(page.at(-1)?.seq), 'ASC', PAGE);
  }
}

export function toRecord(row: Row): AuditRecord {
  const body = parseBody(row.body) ?? {
    time: '',
    kind: 'gateway',
    caller: '?',
    callerName: '?',
    action: 'unreadable',
    outcome: 'error',
    detail: 'This record is damaged. Run: homeport audit verify',
  };
  return { ...body, seq: Number(row.seq), prev: String(row.prev), hash: String(row.hash) };
}

export function* records(db: Database, filter: Filter, after?: number): Generator<AuditRecord> {
  for (const row of rows(db, filter, after)) yield toRecord(row);
}

/** The newest records that match, oldest first. */
export function latest(db: Database, filter: Filter, limit: number): AuditRecord[] {
  return select(db, filter, 0, 'DESC', limit).reverse().map(toRecord);
}

export function lastCallTime(db: Database, caller: string): string | undefined {
  const row = db
    .prepare("SELECT time FROM records WHERE caller = ? AND kind = 'call' ORDER BY seq DESC LIMIT 1")
    .get(caller);
  return typeof row?.time === 'string' ? row.time : undefined;
}

export function lastRecordTime(db: Database, caller: string): string | undefined {
  const row = db.prepare('SELECT time FROM records WHERE caller = ? ORDER BY seq DESC LIMIT 1').get(caller);
  return typeof row?.time === 'string' ? row.time : undefined;
}
