import { Conversation, noFacts, type Memory } from '../transcripts/conversation.ts';
import { Chunks } from './chunks.ts';
import type { Place } from './folders.ts';
import { isIntact, type Batch, type Stamp, type Transcript } from './reading.ts';
import { Spending } from './spending.ts';
import { stored, type Store } from './store.ts';

/** What the store holds of each transcript. */
export class Transcripts {
  readonly byPath = new Map<string, Transcript>();
  readonly chunks: Chunks;
  readonly spending: Spending;
  readonly #store: Store;
  #lastId = 0;

  constructor(store: Store) {
    this.#store = store;
    this.chunks = new Chunks(store);
    this.spending = new Spending(store);
    for (const row of store.rows('SELECT known FROM transcripts ORDER BY id')) {
      const known = stored<Transcript>(row.known, 'facts');
      this.byPath.set(known.path, known);
      this.#lastId = known.id;
    }
  }

  isCurrent(path: string, { size, ctimeMs, ino }: Stamp): boolean {
    const stamp = this.byPath.get(path)?.stamp;
    return stamp?.size === size && stamp.ctimeMs === ctimeMs && stamp.ino === ino;
  }

  /** Where to read on from: the end of the last reading if the file has only grown since, or else the start. */
  resume(place: Place, { size, ino, ctimeMs, mtimeMs, birthtimeMs }: Stamp): [Transcript, Conversation] {
    const stamp = { size, ino, ctimeMs, mtimeMs, birthtimeMs };
    const known = this.byPath.get(place.path);
    if (known && size > known.stamp.size && ino === known.stamp.ino && !known.failure && isIntact(known)) {
      const [row] = this.#store.rows('SELECT memory FROM transcripts WHERE id = ?', known.id);
      const tail = this.chunks.tail(known.id, known.sealed);
      const conversation = new Conversation(known.facts, stored<Memory>(row?.memory, 'calls'), tail);
      return [Object.assign(known, { stamp }), conversation];
    }
    if (known) this.remove(known);
    const facts = { ...noFacts(), parent: place.parent };
    const unread = { offset: 0, fingerprint: '', sealed: 0, revision: known?.revision ?? 0 };
    return [{ ...place, ...unread, id: ++this.#lastId, facts, stamp }, new Conversation(facts)];
  }

  add({ id, stamp }: Transcript, { chunks, replies }: Batch): void {
    for (const chunk of chunks) this.chunks.put(id, chunk);
    this.spending.add(id, stamp.birthtimeMs || stamp.mtimeMs, replies);
  }

  /** Ends a reading whose batches have been added. Nothing of it may be committed before this. */
  finish(transcript: Transcript, memory: Memory): void {
    const columns = [transcript, memory].map((value) => JSON.stringify(value));
    this.#store.write('REPLACE INTO transcripts VALUES (?, ?, ?, NULL)', transcript.id, ...columns);
    this.byPath.set(transcript.path, transcript);
  }

  remove({ id, path }: Transcript): void {
    this.chunks.remove(id);
    this.spending.remove(id);
    this.#store.write('DELETE FROM transcripts WHERE id = ?', id);
    this.byPath.delete(path);
  }
}
