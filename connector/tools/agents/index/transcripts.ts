import type { Stats } from 'node:fs';
import { errorCode, errorMessage, Refusal } from '../../../../policy/refusal.ts';
import type { Relatives } from '../transcripts/adapter.ts';
import { claudeAdapter } from '../transcripts/claude.ts';
import { codexAdapter } from '../transcripts/codex.ts';
import { Conversation, noFacts, type Facts, type Memory } from '../transcripts/conversation.ts';
import { TranscriptFile } from '../transcripts/transcript-file.ts';
import { Chunks } from './chunks.ts';
import type { Place } from './folders.ts';
import { Spending } from './spending.ts';
import { stored, type Store } from './store.ts';

const ADAPTERS = { claude: claudeAdapter, codex: codexAdapter };
/** A shorter line is parsed sooner than it is judged. */
const SKIM_BYTES = 900;
const STEP_BYTES = 2 ** 21;

/** A transcript, as far as it has been read. */
export interface Transcript extends Place {
  id: number;
  facts: Facts;
  size: number;
  inode: number;
  changedMs: number;
  modifiedMs: number;
  offset: number;
  fingerprint: string;
  /** Its full chunks. */
  sealed: number;
  revision: number;
  /** Why it could not be read to its end. */
  failure?: string;
}

export const isCurrent = (known: Transcript | undefined, stats: Stats): boolean =>
  known?.size === stats.size && known.changedMs === stats.ctimeMs && known.inode === stats.ino;

/** A fault of the database, unlike one of a transcript, is not that transcript's to bear. */
const isOfStore = (error: unknown): boolean =>
  error instanceof Error &&
  (error.name === 'AbortError' || /sqlite/i.test(errorCode(error) ?? error.stack ?? ''));

function failureOf(error: unknown): string {
  if (error instanceof Refusal) return 'it is not text';
  const code = errorCode(error);
  return `it cannot be read (${code ?? errorMessage(error).slice(0, 80)})`;
}

/** Reads transcripts into the store, each from where it was left. */
export class Transcripts {
  readonly byPath = new Map<string, Transcript>();
  readonly chunks: Chunks;
  readonly spending: Spending;
  readonly #store: Store;
  readonly #block = Buffer.allocUnsafe(2 ** 18);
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

  remove({ id, path }: Transcript): void {
    this.chunks.remove(id);
    this.spending.remove(id);
    this.#store.write('DELETE FROM transcripts WHERE id = ?', id);
    this.byPath.delete(path);
  }

  async read(
    place: Place,
    stats: Stats,
    relatives: Relatives,
    pace: () => Promise<void>,
  ): Promise<Transcript> {
    let file: TranscriptFile | undefined;
    let failure: string | undefined;
    try {
      file = new TranscriptFile(place.path);
    } catch (error) {
      failure = failureOf(error);
    }
    const [transcript, conversation] = this.#resume(place, stats, file);
    const born = stats.birthtimeMs || stats.mtimeMs;
    const save = (): void => {
      transcript.sealed = this.chunks.seal(transcript.id, transcript.sealed, conversation.tail);
      this.spending.add(transcript.id, born, conversation.replies.splice(0));
    };
    try {
      for (const _ of file ? this.#steps(file, transcript, conversation, relatives) : []) {
        save();
        await pace();
      }
      transcript.fingerprint = file?.fingerprint(transcript.offset) ?? '';
    } catch (error) {
      if (isOfStore(error)) throw error;
      failure = failureOf(error);
    } finally {
      file?.close();
    }
    save();
    if (conversation.changed) {
      this.chunks.put(transcript.id, transcript.sealed, conversation.tail);
      transcript.revision = Math.max(transcript.revision + 1, Date.now());
    }
    const { size, ino: inode, ctimeMs: changedMs, mtimeMs: modifiedMs } = stats;
    Object.assign(transcript, { size, inode, changedMs, modifiedMs, failure });
    const columns = [transcript, conversation.memory].map((value) => JSON.stringify(value));
    this.#store.write('REPLACE INTO transcripts VALUES (?, ?, ?, NULL)', transcript.id, ...columns);
    this.byPath.set(place.path, transcript);
    return transcript;
  }

  /** Goes on from the last reading if the file has only grown since. Otherwise it starts afresh. */
  #resume(place: Place, stats: Stats, file: TranscriptFile | undefined): [Transcript, Conversation] {
    const known = this.byPath.get(place.path);
    if (known) {
      const hasGrown = stats.size > known.size && stats.ino === known.inode && !known.failure;
      if (hasGrown && file?.isCompressed === false && file.fingerprint(known.offset) === known.fingerprint) {
        const [row] = this.#store.rows('SELECT memory FROM transcripts WHERE id = ?', known.id);
        const tail = this.chunks.tail(known.id, known.sealed);
        return [known, new Conversation(known.facts, stored<Memory>(row?.memory, 'calls'), tail)];
      }
      this.remove(known);
    }
    const facts = { ...noFacts(), parent: place.parent };
    const unread = { size: 0, inode: 0, changedMs: 0, modifiedMs: 0, offset: 0, fingerprint: '', sealed: 0 };
    const transcript = { ...place, ...unread, id: ++this.#lastId, facts, revision: known?.revision ?? 0 };
    return [transcript, new Conversation(facts)];
  }

  /** Reads on to the end of the file, pausing every few megabytes. */
  *#steps(
    file: TranscriptFile,
    transcript: Transcript,
    conversation: Conversation,
    relatives: Relatives,
  ): Generator<void> {
    const adapter = ADAPTERS[transcript.agent];
    let pauseAt = transcript.offset + STEP_BYTES;
    for (const { bytes, end, isWhole } of file.lines(transcript.offset, this.#block)) {
      const maySkim = bytes && isWhole && bytes.length > SKIM_BYTES && file.isUtf8;
      if (!maySkim || !adapter.skim(bytes, conversation)) {
        const record = bytes && file.parse(bytes);
        if (!record && !isWhole) return;
        if (record) adapter.read(record, conversation, relatives);
        else if (record === undefined) conversation.facts.faults.broken += 1;
      }
      transcript.offset = end;
      if (end < pauseAt) continue;
      pauseAt = end + STEP_BYTES;
      yield;
    }
  }
}
