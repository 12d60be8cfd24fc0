import { readdirSync, statSync, watch, type FSWatcher, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { errorCode } from '../../../../policy/refusal.ts';
import type { AgentHomes } from '../homes.ts';
import type { Agent } from '../session.ts';

/** What a transcript's path says about it. */
export interface Place {
  agent: Agent;
  path: string;
  session: string;
  /** The session whose subagent wrote it. Codex says that inside the file. */
  parent?: string;
  /** Archived in the agent itself. */
  shelved: boolean;
}

interface Root {
  agent: Agent;
  path: string;
  shelved: boolean;
}

const CLAUDE = /^[^/]+\/(?:([^/]+)\/subagents\/(?:.+\/)?)?([\w-]+)\.jsonl(?:\.record)?$/;
const CODEX = /(?:^|\/)rollout-[^/]*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})[^/]*\.jsonl(?:\.zst)?$/;
const DEEPEST = 6;

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The agents' transcript folders: what is in them, and what has changed. */
export class Folders {
  readonly roots: readonly Root[];
  /** Folders that cannot be listed, with the cause. */
  readonly unreadable = new Map<string, { agent: Agent; code: string }>();
  readonly #watchers = new Map<string, { watcher: FSWatcher; identity: string }>();
  readonly #onChange: (path: string) => void;
  /** Elsewhere, the system reports late, or not until the writer closes the file. */
  #isReliable = process.platform === 'linux';

  constructor(homes: AgentHomes, onChange: (path: string) => void) {
    this.roots = [
      { agent: 'claude', path: join(homes.claude, 'projects'), shelved: false },
      { agent: 'codex', path: join(homes.codex, 'sessions'), shelved: false },
      { agent: 'codex', path: join(homes.codex, 'archived_sessions'), shelved: true },
    ];
    this.#onChange = onChange;
  }

  /** Whether every change is reported by the time that it is complete. */
  get isReliable(): boolean {
    return this.#isReliable;
  }

  /** Roots that have appeared, gone or been replaced since they were last walked. */
  movedRoots(): string[] {
    const paths = this.roots.map(({ path }) => path);
    return paths.filter((path) => this.#watchers.get(path)?.identity !== identityOf(statsOf(path)));
  }

  /** The transcripts at or under a path. Folders met on the way are watched from then on. */
  *walk(path: string): Generator<[Place, Stats]> {
    const root = this.roots.find((one) => `${path}${sep}`.startsWith(one.path + sep));
    if (root) yield* this.#walk(root, path, path.slice(root.path.length).split(sep).slice(1));
  }

  close(): void {
    for (const { watcher } of this.#watchers.values()) watcher.close();
  }

  *#walk(root: Root, path: string, names: readonly string[]): Generator<[Place, Stats]> {
    const isClaude = root.agent === 'claude';
    if (names.length > DEEPEST || (isClaude && names.length === 3 && names[2] !== 'subagents')) return;
    const stats = statsOf(path);
    if (!stats?.isDirectory()) {
      this.#unwatch(path);
      const place = stats?.isFile() && placeOf(root, path, names.join('/'));
      if (stats && place) yield [place, stats];
      return;
    }
    // There is a folder for each session with subagents. Those are looked at while their session is active.
    if (!isClaude || names.length < 2) this.#watch(path, stats);
    for (const name of this.#list(root, path)) yield* this.#walk(root, path + sep + name, [...names, name]);
  }

  #list({ agent }: Root, path: string): string[] {
    try {
      this.unreadable.delete(path);
      return readdirSync(path);
    } catch (error) {
      const code = errorCode(error) ?? 'unknown cause';
      if (code !== 'ENOENT') this.unreadable.set(path, { agent, code });
      return [];
    }
  }

  #watch(path: string, stats: Stats): void {
    const identity = identityOf(stats);
    if (!identity || this.#watchers.get(path)?.identity === identity) return;
    this.#unwatch(path);
    try {
      const watcher = watch(path, (_event, name) => this.#onChange(name ? join(path, name) : path));
      watcher.on('error', () => (this.#isReliable = false));
      this.#watchers.set(path, { watcher, identity });
    } catch {
      this.#isReliable = false;
    }
  }

  #unwatch(path: string): void {
    this.#watchers.get(path)?.watcher.close();
    this.#watchers.delete(path);
    this.unreadable.delete(path);
  }
}

const identityOf = (stats: Stats | undefined): string | undefined =>
  stats?.isDirectory() ? `${stats.ino} ${stats.birthtimeMs}` : undefined;

function placeOf({ agent, shelved }: Root, path: string, relative: string): Place | undefined {
  if (agent === 'codex') {
    const session = CODEX.exec(relative)?.[1];
    return session ? { agent, path, session, shelved } : undefined;
  }
  const [, parent, name] = CLAUDE.exec(relative) ?? [];
  // A workflow keeps a journal beside its subagents' transcripts.
  if (!name || (parent && !/^agent-|^calls$/.test(name))) return undefined;
  return { agent, path, session: name.replace(/^agent-/, ''), parent, shelved };
}
