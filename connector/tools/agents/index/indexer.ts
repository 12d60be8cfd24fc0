import type { Stats } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, sep } from 'node:path';
import { pacer } from '../../../system/pacing.ts';
import type { AgentHomes } from '../homes.ts';
import { titleOf, type Memory } from '../transcripts/conversation.ts';
import { recordsOf } from '../transcripts/transcript-file.ts';
import { Catalog } from './catalog.ts';
import { Folders, statsOf, type Place } from './folders.ts';
import type { Changes } from './protocol.ts';
import { Reader, type Transcript } from './reading.ts';
import { SecondReader, type Reading } from './second-reader.ts';
import type { Store } from './store.ts';
import { Transcripts } from './transcripts.ts';

const ACTIVE_MS = 3_600_000;
const MOST_ACTIVE = 24;
/** Where changes go unreported, every file is looked at each second, unless that takes over 2% of the time. */
const UNWATCHED = { ms: 1000, rests: 50 };
const COMMIT_BYTES = 2 ** 28;
/** Less is read before a second thread would be up to speed. */
const SHARED_BYTES = 2 ** 26;

/** Keeps the index in step with the agents' folders. */
export class Indexer {
  readonly catalog = new Catalog();
  readonly transcripts: Transcripts;
  readonly #store: Store;
  readonly #folders: Folders;
  readonly #namesPath: string;
  readonly #dirty = new Set<string>();
  /** Sessions written to lately, the latest last. They are looked at whether or not a change was reported. */
  readonly #active = new Map<string, number>();
  readonly #rollouts = new Map<string, string>();
  readonly #reader = new Reader(this.#rollouts);
  #names = new Map<string, string>();
  #namesStamp = '';
  #problems = '';
  #restMs = 0;
  sweptAt = -Infinity;

  constructor(store: Store, homes: AgentHomes, onChange: () => void) {
    this.#store = store;
    this.transcripts = new Transcripts(store);
    this.#namesPath = join(homes.codex, 'session_index.jsonl');
    this.#folders = new Folders(homes, (path) => {
      this.#dirty.add(path);
      onChange();
    });
    const known = [...this.transcripts.byPath.values()];
    for (const transcript of known.sort((a, b) => a.stamp.mtimeMs - b.stamp.mtimeMs))
      this.#note(undefined, transcript);
  }

  /** Reads what has changed. A sweep looks at every file, not only at those reported or active. */
  async refresh(signal: AbortSignal, wantsSweep = false): Promise<Changes | undefined> {
    const folders = this.#folders;
    const startedAt = performance.now();
    const age = startedAt - this.sweptAt;
    const isSweep = wantsSweep || age === Infinity || (!folders.isReliable && age > this.#restMs);
    const paths = new Set(isSweep ? folders.roots.map(({ path }) => path) : this.#suspects());
    this.#dirty.clear();
    const seen = new Set<string>();
    const changed = new Map<string, [Place, Stats]>();
    for (const path of paths) {
      for (const [place, stats] of folders.walk(path)) {
        seen.add(place.path);
        if (place.agent === 'codex') this.#rollouts.set(place.session, place.path);
        // A file may have been only locked. Each new thread tries it once more.
        const isRetried = age === Infinity && this.transcripts.byPath.get(place.path)?.failure;
        if (isRetried || !this.transcripts.isCurrent(place.path, stats))
          changed.set(place.path, [place, stats]);
      }
    }
    if (isSweep) this.#restMs = Math.max(UNWATCHED.ms, UNWATCHED.rests * (performance.now() - startedAt));
    for (const gone of this.#missing(paths, seen, isSweep)) {
      this.transcripts.remove(gone);
      this.catalog.replace(gone, undefined);
    }
    await this.#read([...changed.values()], signal);
    if (isSweep) this.sweptAt = performance.now();
    return this.#changes();
  }

  close(): void {
    this.#folders.close();
  }

  *#suspects(): Generator<string> {
    yield* this.#folders.movedRoots();
    for (const [path, time] of this.#active) {
      if (Date.now() - time > ACTIVE_MS) this.#active.delete(path);
    }
    for (const path of [...this.#dirty, ...this.#active.keys()]) {
      yield path;
      if (this.transcripts.byPath.get(path)?.agent === 'claude') yield path.replace(/\.jsonl$/, '');
    }
  }

  #missing(walked: ReadonlySet<string>, seen: ReadonlySet<string>, isSweep: boolean): Transcript[] {
    const { byPath } = this.transcripts;
    const prefixes = [...walked].filter((path) => !seen.has(path)).map((path) => path + sep);
    if (!isSweep && prefixes.length === 0) return [];
    const wasWalked = (path: string): boolean => {
      for (let end = path.length; end > 0; end = path.lastIndexOf(sep, end - 1))
        if (walked.has(path.slice(0, end))) return true;
      return false;
    };
    const isUsual = (prefix: string): boolean => seen.has(`${prefix.slice(0, -1)}.jsonl`);
    // The folder of an active session's subagents is walked at every call, which must stay cheap.
    if (!isSweep && prefixes.every(isUsual)) return [];
    return [...byPath.values()].filter(({ path }) => !seen.has(path) && (isSweep || wasWalked(path)));
  }

  async #read(files: [Place, Stats][], signal: AbortSignal): Promise<void> {
    const { transcripts } = this;
    const pace = pacer(signal);
    const unread = files.reduce(
      (sum, [{ path }, { size }]) => sum + (transcripts.byPath.has(path) ? 0 : size),
      0,
    );
    const second =
      unread > SHARED_BYTES && availableParallelism() > 1 ? new SecondReader(this.#rollouts) : undefined;
    let uncommitted = 0;
    const finish = (before: Transcript | undefined, transcript: Transcript, memory: Memory): void => {
      transcripts.finish(transcript, memory);
      this.#note(before, transcript);
      uncommitted += transcript.stamp.size;
      if (uncommitted < COMMIT_BYTES) return;
      this.#store.commit();
      uncommitted = 0;
    };
    const collect = ({ transcript, memory, batches }: Reading): void => {
      for (const batch of batches) transcripts.add(transcript, batch);
      finish(undefined, transcript, memory);
    };
    try {
      for (const [place, stats] of files.sort((a, b) => a[1].mtimeMs - b[1].mtimeMs)) {
        // What it has read is stored only to make room, so that it never waits for work.
        while (second?.hasReading && !second.hasRoom(stats.size)) collect(await second.next(signal));
        const before = transcripts.byPath.get(place.path);
        const [transcript, conversation] = transcripts.resume(place, stats);
        if (!before && second?.accepts(transcript)) continue;
        for (const batch of this.#reader.read(transcript, conversation)) {
          transcripts.add(transcript, batch);
          await pace();
        }
        finish(before, transcript, conversation.memory);
      }
      while (second?.isBusy) collect(await second.next(signal));
    } finally {
      await second?.close();
    }
    this.#store.commit();
  }

  #note(before: Transcript | undefined, now: Transcript): void {
    this.catalog.replace(before, now);
    if (Date.now() - now.stamp.mtimeMs > ACTIVE_MS) return;
    const path = now.parent
      ? `${now.path.slice(0, now.path.lastIndexOf(`${sep}subagents${sep}`))}.jsonl`
      : now.path;
    this.#active.delete(path);
    this.#active.set(path, now.stamp.mtimeMs);
    const [oldest] = this.#active.keys();
    if (oldest && this.#active.size > MOST_ACTIVE) this.#active.delete(oldest);
  }

  #readNames(): void {
    const stats = statsOf(this.#namesPath);
    const stamp = `${stats?.size} ${stats?.ctimeMs}`;
    if (stamp === this.#namesStamp) return;
    this.#namesStamp = stamp;
    const names = new Map<string, string>();
    try {
      for (const { id, thread_name: name } of stats ? recordsOf(this.#namesPath) : []) {
        const title = titleOf(name);
        if (title) names.set(String(id), title);
      }
    } catch {
      // Each session's first prompt then serves as its title.
    }
    for (const id of [...names.keys(), ...this.#names.keys()])
      if (names.get(id) !== this.#names.get(id)) this.catalog.touch(id);
    this.#names = names;
  }

  #changes(): Changes | undefined {
    this.#readNames();
    const { changed, removed } = this.catalog.settle(this.#names);
    const problems = [...this.catalog.problems.values()];
    for (const [path, { agent, code }] of this.#folders.unreadable)
      problems.push({ agent, path, cause: `its folder cannot be listed (${code})`, isSlight: false });
    const before = this.#problems;
    this.#problems = problems.map(({ cause }) => cause).join();
    const isSame = changed.length + removed.length === 0 && before === this.#problems;
    return isSame ? undefined : { changed, removed, problems };
  }
}
