import type { Reply, Tokens } from '../transcripts/conversation.ts';
import { safeText } from '../transcripts/wording.ts';
import { THRESHOLDS, type Spent, type UsageQuery } from './protocol.ts';
import { stored, type Store } from './store.ts';

/** Every time zone's day begins on a quarter of an hour. */
const SLOT_MS = 900_000;
const KINDS = ['input', 'output', 'cacheRead', 'cacheWrite', 'hourWrite'] as const;

type Slot = Omit<Spent, 'group' | 'aside'> & { time: number; aside: number };

const OVER = THRESHOLDS.toReversed().map(
  (size) => `WHEN input + cacheRead + cacheWrite > ${size} THEN ${size}`,
);

/** Of a reply's copies, the one with the most output counts; of equal ones, that in the oldest file. */
const SLOTS = `
  SELECT json_group_array(json_object(
    'time', slot, 'model', model, 'aside', aside, 'over', passed, ${KINDS.map((kind) => `'${kind}', ${kind}`).join()}
  )) AS slots FROM (
    SELECT time - time % ${SLOT_MS} AS slot, model, aside, CASE ${OVER.join(' ')} ELSE 0 END AS passed,
      ${KINDS.map((kind) => `total(${kind}) AS ${kind}`).join()}
    FROM replies AS own WHERE transcript = ? AND NOT EXISTS (
      SELECT 1 FROM replies WHERE key = own.key AND transcript != own.transcript
        AND (-output, born, transcript) < (-own.output, own.born, own.transcript)
    ) GROUP BY 1, 2, 3, 4)`;

const ADD = `
  INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET ${KINDS.map((kind) => `${kind} = excluded.${kind}`).join()} WHERE excluded.output >= output`;

const SHARERS = `
  SELECT DISTINCT other.transcript FROM replies AS own JOIN replies AS other USING (key)
  WHERE own.transcript = ?1 AND other.transcript != ?1`;

export function dayOf(time: number): string {
  const date = new Date(time);
  return new Date(time - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Tokens spent. A transcript's sums are worked out when they are first asked for after a change. */
export class Spending {
  readonly #store: Store;
  readonly #slots = new Map<number, Slot[]>();
  #isStale = true;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The caller clears the transcript's `spent` column, in the same transaction. */
  add(transcript: number, born: number, replies: readonly Reply[]): void {
    this.#isStale = true;
    for (const { key, time, model, aside, input, output, cacheRead, cacheWrite, hourWrite } of replies) {
      const tokens = [input, output, cacheRead, cacheWrite, hourWrite];
      this.#store.write(ADD, transcript, key, born, time, model, aside ? 1 : 0, ...tokens);
    }
  }

  remove(transcript: number): void {
    this.#isStale = true;
    this.#slots.delete(transcript);
    this.#store.write(`UPDATE transcripts SET spent = NULL WHERE id IN (${SHARERS})`, transcript);
    this.#store.write('DELETE FROM replies WHERE transcript = ?', transcript);
  }

  /** Sums the given transcripts, each of which comes with its session and folder. */
  sum(sources: Iterable<{ id: number; session: string; cwd: string }>, query: UsageQuery): Spent[] {
    this.#update();
    const sums = new Map<string, Spent>();
    const days = new Map<number, string>();
    for (const { id, session, cwd } of sources) {
      for (const slot of this.#slots.get(id) ?? []) {
        const { time, model, over } = slot;
        if (time < query.since || time >= query.until) continue;
        let group = query.by === 'model' ? model : query.by === 'project' ? cwd : session;
        if (query.by === 'day') days.set(time, (group = days.get(time) ?? dayOf(time)));
        const key = `${group}\n${model}\n${over + slot.aside}`;
        const sum: Tokens | undefined = sums.get(key);
        if (sum) for (const kind of KINDS) sum[kind] += slot[kind];
        else sums.set(key, { ...slot, group, aside: slot.aside === 1 });
      }
    }
    return [...sums.values()];
  }

  #update(): void {
    if (!this.#isStale) return;
    const store = this.#store;
    const changed = store.rows('SELECT id FROM transcripts WHERE spent IS NULL').map(({ id }) => Number(id));
    const sharers = changed.flatMap((id) =>
      store.rows(SHARERS, id).map(({ transcript }) => Number(transcript)),
    );
    const saved =
      this.#slots.size === 0 ? store.rows('SELECT id, spent FROM transcripts WHERE spent NOT NULL') : [];
    for (const { id, spent } of saved) this.#slots.set(Number(id), stored<Slot[]>(spent, 'length'));
    for (const id of new Set([...changed, ...sharers])) {
      const slots = stored<Slot[]>(store.rows(SLOTS, id)[0]?.slots, 'length');
      for (const slot of slots) slot.model = safeText(slot.model);
      store.write('UPDATE transcripts SET spent = ? WHERE id = ?', JSON.stringify(slots), id);
      this.#slots.set(id, slots);
    }
    store.commit();
    this.#isStale = false;
  }
}
