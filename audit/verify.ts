import { setImmediate as nextTurn } from 'node:timers/promises';
import { PRUNE_ACTION } from './ledger.ts';
import { rows } from './query.ts';
import { chainHash, GENESIS, parseBody, type Head } from './record.ts';
import { HIGHEST_SEQ, type Database, type Row } from './schema.ts';

export interface Fault {
  ok: false;
  problem: 'altered' | 'missing' | 'reordered' | 'anchor';
  seq: number;
  message: string;
  /** The chain is whole, but the anchor's record was removed for its age. */
  tooOld?: true;
}

export interface Intact {
  ok: true;
  records: number;
  head: Head;
  /** Records up to this one were removed for their age. */
  prunedThrough: number;
  /** The time of the oldest record that remains. */
  since: string | undefined;
}

function fault(problem: Fault['problem'], seq: number, cause: string): Fault {
  return { ok: false, problem, seq, message: `Record ${seq} ${cause}.` };
}

/** Where the chain should start: after the last record that retention removed. */
function start(db: Database): Head {
  const first = Number(db.prepare('SELECT min(seq) AS seq FROM records').get()?.seq);
  if (first <= 1) return GENESIS;
  const row = db
    .prepare("SELECT body FROM records WHERE kind = 'gateway' AND action = ? ORDER BY seq DESC LIMIT 1")
    .get(PRUNE_ACTION);
  const args = parseBody(row?.body)?.args;
  return args ? { seq: Number(args.through), hash: String(args.hash) } : GENESIS;
}

function checkRow(row: Row, head: Head): Fault | undefined {
  const seq = head.seq + 1;
  if (Number(row.seq) > seq) return fault('missing', seq, 'is missing');
  // Parsing would take most of the time, and the ledger writes the number first.
  const stated = String(row.body).startsWith(`{"seq":${seq},`) ? seq : parseBody(row.body)?.seq;
  if (stated !== undefined && (stated !== seq || Number(row.seq) !== seq)) {
    return fault('reordered', seq, `was reordered: record ${stated} stands in its place`);
  }
  if (chainHash(String(row.prev), String(row.body)) !== row.hash) return fault('altered', seq, 'was altered');
  if (row.prev !== head.hash)
    return fault('altered', Math.max(head.seq, 1), 'was altered: the chain breaks after it');
  return undefined;
}

/** It yields now and then, so that its caller can let other work run. */
function* walk(db: Database, anchor: Head | undefined): Generator<void, Intact | Fault> {
  const first = start(db);
  const since = parseBody(db.prepare('SELECT body FROM records ORDER BY seq LIMIT 1').get()?.body)?.time;
  // Anyone can append a note about pruning. No retention is shorter than a day.
  if (first.seq > 0 && !(Date.now() - Date.parse(since ?? '') >= 86_400_000)) {
    return fault('missing', first.seq, 'is missing: it was removed before it was old');
  }
  let head = first;
  let anchored = head.hash;
  for (const row of rows(db)) {
    const found = checkRow(row, head);
    if (found) return found;
    head = { seq: head.seq + 1, hash: String(row.hash) };
    if (head.seq === anchor?.seq) anchored = head.hash;
    if (head.seq % 250 === 0) yield;
  }
  const highest = Number(db.prepare(`SELECT (${HIGHEST_SEQ}) AS seq`).get()?.seq);
  if (Math.max(highest, anchor?.seq ?? 0) > head.seq)
    return fault('missing', head.seq + 1, 'is missing: the end was cut off');
  if (anchor && anchor.seq <= first.seq && first.seq > 0) {
    return {
      ...fault('anchor', anchor.seq, `cannot be checked: records up to ${first.seq} were removed as too old`),
      tooOld: true,
    };
  }
  if (anchor && anchored !== anchor.hash) {
    return fault('anchor', anchor.seq, 'does not match the anchor: it or an earlier record was rewritten');
  }
  return { ok: true, records: head.seq - first.seq, head, prunedThrough: first.seq, since };
}

/** Finds the first fault in the chain. `anchor` is an earlier head that was kept elsewhere. */
export function verify(db: Database, anchor?: Head): Intact | Fault {
  // One snapshot, because the gateway may append or prune meanwhile.
  db.exec('BEGIN');
  try {
    const steps = walk(db, anchor);
    for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
  } finally {
    db.exec('ROLLBACK');
  }
}

/** As `verify`, but it can be stopped. Nothing else may use `db` meanwhile. */
export async function verifyInTurns(
  db: Database,
  anchor: Head | undefined,
  signal: AbortSignal,
): Promise<Intact | Fault> {
  db.exec('BEGIN');
  try {
    for (const steps = walk(db, anchor); ; await nextTurn()) {
      signal.throwIfAborted();
      const step = steps.next();
      if (step.done) return step.value;
    }
  } finally {
    db.exec('ROLLBACK');
  }
}
