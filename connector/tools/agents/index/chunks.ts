import type { Entry } from '../session.ts';
import type { Page, Range } from './protocol.ts';
import { stored, type Store } from './store.ts';
import { folder } from './words.ts';

const CHUNK_CHARACTERS = 16_000;
/** A chunk waits for the results of its calls, but not for ever. */
const LONGEST_WAIT = 2000;
const PER_TRANSCRIPT = 2 ** 22;

export const transcriptOf = (chunk: number): number => Math.floor(chunk / PER_TRANSCRIPT);

const idsOf = (transcript: number): [first: number, last: number] => [
  transcript * PER_TRANSCRIPT,
  (transcript + 1) * PER_TRANSCRIPT - 1,
];

/** How many entries from the front make a full chunk that will not change again. */
function sealable(tail: readonly Entry[]): number {
  let characters = 0;
  for (const [index, { text, outcome }] of tail.entries()) {
    if (outcome === 'running' && tail.length < LONGEST_WAIT) return 0;
    characters += text.length + 40;
    if (characters >= CHUNK_CHARACTERS) return index + 1;
  }
  return 0;
}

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

  /** Moves full chunks out of `tail`, and returns how many the transcript has now. */
  seal(transcript: number, sealed: number, tail: Entry[]): number {
    let count = sealed;
    for (let length = sealable(tail); length > 0; length = sealable(tail))
      this.put(transcript, count++, tail.splice(0, length));
    return count;
  }

  put(transcript: number, place: number, entries: readonly Entry[]): void {
    const [first] = entries;
    if (!first) return;
    const id = idsOf(transcript)[0] + place;
    const text = this.fold(entries.map((entry) => entry.text).join('\n'));
    if (this.#store.rows('SELECT 1 FROM chunks WHERE id = ?', id).length > 0)
      this.#store.write('DELETE FROM words WHERE rowid = ?', id);
    this.#store.write('REPLACE INTO chunks VALUES (?, ?, ?)', id, first.number, JSON.stringify(entries));
    this.#store.write('INSERT INTO words (rowid, text) VALUES (?, ?)', id, text);
  }

  remove(transcript: number): void {
    const ids = idsOf(transcript);
    this.#store.write(
      'DELETE FROM words WHERE rowid IN (SELECT id FROM chunks WHERE id BETWEEN ? AND ?)',
      ...ids,
    );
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
