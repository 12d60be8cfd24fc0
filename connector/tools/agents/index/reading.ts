import type { Stats } from 'node:fs';
import { errorCode, errorMessage, Refusal } from '../../../../policy/refusal.ts';
import type { Entry } from '../session.ts';
import type { Relatives } from '../transcripts/adapter.ts';
import { claudeAdapter } from '../transcripts/claude.ts';
import { codexAdapter } from '../transcripts/codex.ts';
import type { Conversation, Facts, Reply } from '../transcripts/conversation.ts';
import { recordsOf, TranscriptFile, type Line } from '../transcripts/transcript-file.ts';
import { statsOf, type Place } from './folders.ts';
import { folder } from './words.ts';

const ADAPTERS = { claude: claudeAdapter, codex: codexAdapter };
/** A shorter line is parsed sooner than it is judged. */
const SKIM_BYTES = 900;
const STEP_BYTES = 2 ** 21;
const CHUNK_CHARACTERS = 16_000;
/** A chunk waits for the results of its calls, but not for ever. */
const LONGEST_WAIT = 2000;

export type Stamp = Pick<Stats, 'size' | 'ino' | 'ctimeMs' | 'mtimeMs' | 'birthtimeMs'>;

/** A transcript, as far as it has been read. */
export interface Transcript extends Place {
  id: number;
  facts: Facts;
  stamp: Stamp;
  offset: number;
  fingerprint: string;
  /** Its full chunks. */
  sealed: number;
  revision: number;
  /** Why it could not be read to its end. */
  failure?: string;
}

/** Some dozens of entries: as JSON, and as the text to index. */
export interface Chunk {
  place: number;
  first: number;
  json: string;
  text: string;
}

export interface Batch {
  chunks: Chunk[];
  replies: Reply[];
}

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

function failureOf(error: unknown): string {
  if (error instanceof Refusal) return 'it is not text';
  return `it cannot be read (${errorCode(error) ?? errorMessage(error).slice(0, 80)})`;
}

/** Whether a file still holds what was read of it. */
export function isIntact({ path, offset, fingerprint }: Transcript): boolean {
  let file: TranscriptFile | undefined;
  try {
    file = new TranscriptFile(path);
    return !file.isCompressed && file.fingerprint(offset) === fingerprint;
  } catch {
    return false;
  } finally {
    file?.close();
  }
}

/** Turns transcripts into what the index stores. It needs no database, so a second thread can do it too. */
export class Reader {
  readonly #block = Buffer.allocUnsafe(2 ** 18);
  readonly #fold = folder();
  readonly #relatives: Relatives;

  /** `rollouts` has the path of each session of Codex. */
  constructor(rollouts: ReadonlyMap<string, string>) {
    this.#relatives = {
      records(id) {
        const path = rollouts.get(id);
        return path && statsOf(path) ? recordsOf(path) : undefined;
      },
    };
  }

  /** Reads on to the end of the file, with a batch every few megabytes, and brings `transcript` up to date. */
  *read(transcript: Transcript, conversation: Conversation): Generator<Batch> {
    let file: TranscriptFile | undefined;
    try {
      file = new TranscriptFile(transcript.path);
      const lines = file.lines(transcript.offset, this.#block);
      while (this.#step(file, lines, transcript, conversation)) yield this.#batch(transcript, conversation);
      transcript.fingerprint = file.fingerprint(transcript.offset);
    } catch (error) {
      transcript.failure = failureOf(error);
    } finally {
      file?.close();
    }
    const last = this.#batch(transcript, conversation);
    if (conversation.changed) {
      if (conversation.tail.length > 0) last.chunks.push(this.#chunk(transcript.sealed, conversation.tail));
      transcript.revision = Math.max(transcript.revision + 1, Date.now());
    }
    yield last;
  }

  /** Whether there is more to read. */
  #step(
    file: TranscriptFile,
    lines: Iterator<Line>,
    transcript: Transcript,
    conversation: Conversation,
  ): boolean {
    const adapter = ADAPTERS[transcript.agent];
    for (const pauseAt = transcript.offset + STEP_BYTES; transcript.offset < pauseAt;) {
      const next = lines.next();
      if (next.done) return false;
      const { bytes, end, isWhole } = next.value;
      const maySkim = bytes && isWhole && bytes.length > SKIM_BYTES && file.isUtf8;
      if (!maySkim || !adapter.skim(bytes, conversation)) {
        const record = bytes && file.parse(bytes);
        if (!record && !isWhole) return false;
        if (record) adapter.read(record, conversation, this.#relatives);
        else if (record === undefined) conversation.facts.faults.broken += 1;
      }
      transcript.offset = end;
    }
    return true;
  }

  #batch(transcript: Transcript, { tail, replies }: Conversation): Batch {
    const chunks: Chunk[] = [];
    for (let length = sealable(tail); length > 0; length = sealable(tail))
      chunks.push(this.#chunk(transcript.sealed++, tail.splice(0, length)));
    return { chunks, replies: replies.splice(0) };
  }

  #chunk(place: number, entries: readonly Entry[]): Chunk {
    const text = this.#fold(entries.map((entry) => entry.text).join('\n'));
    return { place, first: entries[0]?.number ?? 0, json: JSON.stringify(entries), text };
  }
}
