import { setImmediate as nextTurn } from 'node:timers/promises';
import { conditionsOf, toRecord, type Filter } from './query.ts';
import type { AuditRecord } from './record.ts';
import type { Database } from './schema.ts';

export interface PageRequest extends Filter {
  /** Only records with a lower number. */
  before?: number | undefined;
  limit: number;
  /** Leaves out the successful calls of these actions by these callers. */
  without?: { callers: readonly string[]; actions: readonly string[] } | undefined;
}

/** Few enough to search in some milliseconds. */
const STRETCH = 50_000;
const AMONG = 'IN (SELECT value FROM json_each(?))';

/**
 * The newest records that match, newest first. It walks an index that holds every searchable
 * column, so no mix of filters has to parse the records, and lets other work run on the way.
 */
export async function page(
  db: Database,
  request: PageRequest,
  signal: AbortSignal,
): Promise<{ records: AuditRecord[]; next: number | null }> {
  const { limit, without } = request;
  const { conditions, values } = conditionsOf(request);
  if (without) {
    conditions.push(`NOT coalesce(caller ${AMONG} AND action ${AMONG} AND outcome = 'ok', 0)`);
    values.push(JSON.stringify(without.callers), JSON.stringify(without.actions));
  }
  const find = db.prepare(
    `SELECT seq FROM records INDEXED BY records_to_search
     WHERE ${['seq >= ? AND seq < ?', ...conditions].join(' AND ')} ORDER BY seq DESC LIMIT ?`,
  );
  const newestBefore = db.prepare('SELECT max(seq) AS seq FROM records WHERE seq < ?');
  const found: number[] = [];
  for (let end = request.before ?? Number.MAX_SAFE_INTEGER; found.length <= limit; await nextTurn()) {
    signal.throwIfAborted();
    const newest = newestBefore.get(end)?.seq;
    if (typeof newest !== 'number') break;
    end = newest - STRETCH;
    found.push(
      ...find.all(end, newest + 1, ...values, limit + 1 - found.length).map(({ seq }) => Number(seq)),
    );
  }
  const shown = found.slice(0, limit);
  const rows = db
    .prepare(`SELECT seq, body, prev, hash FROM records WHERE seq ${AMONG} ORDER BY seq DESC`)
    .all(JSON.stringify(shown));
  return { records: rows.map(toRecord), next: found.length > limit ? (shown.at(-1) ?? null) : null };
}
