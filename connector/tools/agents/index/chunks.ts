import type { Entry } from '../session.ts';
import type { Page, Range } from './protocol.ts';
import type { Chunk } from './reading.ts';
import { stored, type Store } from './store.ts';
import { folder } from './words.ts';

const PER_TRANSCRIPT = 2 ** 22;

export const transcriptOf = (chunk: number): number => Math.floor(chunk / PER_TRANSCRIPT);

const idsOf = (transcript: number): [first: number, last: number] => [
  transcript * PER_TRANSCRIPT,
  (transcript + 1) * PER_TRANSCRIPT - 1,
];

/**
 * Entries are stored and indexed some dozens at a time, which makes a first index and a search for a
 * common word many times quicker than a row for each would. Only a transcript's last chunk is rewritten.
 */
export class Chunks {
  readonly fold = folder();
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  entries(chunk: number): Entry[] {
    const [row] = this.#store.rows('SELECT entries FROM chunks WHERE id = ?', chunk);
    return row ? stored<Entry[]>(row.entries, 'length') : [];
  }

  /** The entries that follow a transcript's `sealed` full chunks. */
  tail(transcript: number, sealed: number): Entry[] {
    return this.entries(idsOf(transcript)[0] + sealed);
  }

  put(transcript: number, { place, first, json, text }: Chunk): void {
    const id = idsOf(transcript)[0] + place;
    if (this.#store.rows('SELECT 1 FROM chunks WHERE id = ?', id).length > 0) this.#store.unindex(id);
    this.#store.write('REPLACE INTO chunks VALUES (?, ?, ?)', id, first, json);
    this.#store.index(id, text);
  }

  remove(transcript: number): void {
    const ids = idsOf(transcript);
    for (const { id } of this.#store.rows('SELECT id FROM chunks WHERE id BETWEEN ? AND ?', ...ids))
      this.#store.unindex(Number(id));
    this.#store.write('DELETE FROM chunks WHERE id BETWEEN ? AND ?', ...ids);
  }

  /** The chunks that match a full-text query, in order. */
  matching(query: string): number[] {
    const [row] = this.#store.rows('SELECT json_group_array(rowid) AS ids FROM words(?)', query);
    return stored<number[]>(row?.ids, 'length');
  }

  page(transcript: number, total: number, { before = Infinity, after, limit }: Range): Page {
    const last = Math.min(total, before - 1, after === undefined ? Infinity : after + limit);
    const first = after === undefined ? last - limit + 1 : after + 1;
    const starts = this.#store.rows(
      'SELECT id, first FROM chunks WHERE id BETWEEN ? AND ? AND first <= ?',
      ...idsOf(transcript),
      last,
    );
    const from = starts.findLastIndex((row) => Number(row.first) <= first);
    const entries = starts.slice(Math.max(0, from)).flatMap(({ id }) => this.entries(Number(id)));
    return { entries: entries.filter(({ number }) => number >= first && number <= last), total };
  }
}
