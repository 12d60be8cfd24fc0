import { basename, isAbsolute, join } from 'node:path';
import type { Database } from '../../../audit/schema.ts';
import type { PathGuard, SharedPath } from '../../../policy/path-guard.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { count } from '../../calls/phrases.ts';
import type { Changes as ConsoleChanges } from '../../owner/changes.ts';
import type { Log } from '../../state/log.ts';
import type { Account } from '../../state/state-folder.ts';
import { visible } from '../../system/terminal-text.ts';
import { agentHomes } from './homes.ts';
import { IndexClient } from './index/client.ts';
import type { Changes, Indexed, Page, Problem, Range } from './index/protocol.ts';
import { Names } from './names.ts';
import type { Session } from './session.ts';

/** A session whose folder the guard has just cleared. */
export interface SharedSession extends Session {
  /** It may have been deleted since. */
  folder: SharedPath;
  /** Its alias, or else its title. */
  name: string;
  alias?: string;
  archived: boolean;
  /** The end of the id: those of Codex begin with the time, so their beginnings are alike. */
  shortId: string;
}

export interface SessionList {
  /** The latest first. */
  sessions: readonly SharedSession[];
  /** The shared folders of those sessions, by the name that the agent wrote. */
  folders: ReadonlyMap<string, SharedPath>;
  /** For each folder that is not shared: how many sessions, and how to share it, if it can be. */
  outside: { sessions: number; remedy?: string }[];
  problems: readonly Problem[];
}

type Listener = (now: Session, before: Session | undefined) => void;

/** Fewer characters, such as the word "added", would now and then fit a session by chance. */
const SHORTEST_ID = 8;

interface Ordering {
  latestFirst: Indexed[];
  /** Sessions in each folder. */
  counts: Map<string, number>;
  shared?: { verdicts: string; sessions: SharedSession[] };
}

function orderingOf(sessions: Iterable<Indexed>): Ordering {
  const latestFirst = [...sessions].sort((a, b) => b.lastActivity - a.lastActivity);
  const counts = new Map<string, number>();
  for (const { cwd } of latestFirst) counts.set(cwd, (counts.get(cwd) ?? 0) + 1);
  return { latestFirst, counts };
}

function cleared(cwd: string, guard: PathGuard): SharedPath | Refusal {
  // The guard would read a path of another system as one inside the home folder.
  if (!isAbsolute(cwd)) return new Refusal(`${visible(cwd)} is not a folder of this system.`);
  try {
    return guard.clearTarget(cwd);
  } catch (error) {
    if (error instanceof Refusal) return new Refusal(visible(error.message));
    throw error;
  }
}

/** Every session of Claude Code and Codex on this PC. Each answer is as new as the transcripts. */
export class Sessions {
  readonly names: Names;
  readonly index: IndexClient;
  readonly #byId = new Map<string, Indexed>();
  readonly #listeners = new Set<Listener>();
  readonly #shared = new WeakMap<Indexed, SharedSession>();
  #ordering: Ordering | undefined;
  #problems: readonly Problem[] = [];
  #hasReport = false;

  constructor(
    account: Account,
    { state, log, changes }: { state: Database; log: Log; changes: ConsoleChanges },
  ) {
    this.names = new Names(state, () => {
      this.#ordering = undefined;
      changes.note('sessions');
    });
    changes.whileWatched(() =>
      this.follow(({ id }) => {
        changes.note('sessions');
        changes.note(`session:${id}`);
      }),
    );
    const onFailure = (error: unknown): void => log.error({ err: error }, 'The session index failed');
    this.index = new IndexClient(
      { homes: agentHomes(account), database: join(account.stateFolder, 'sessions.db') },
      { onChanges: (report, isFirst) => this.#apply(report, isFirst, onFailure), onFailure },
    );
  }

  async list(guard: PathGuard): Promise<SessionList> {
    await this.index.ask('refresh', undefined);
    const ordering = (this.#ordering ??= orderingOf(this.#byId.values()));
    const folders = new Map<string, SharedPath>();
    const outside: SessionList['outside'] = [];
    for (const [cwd, sessions] of ordering.counts) {
      const folder = cleared(cwd, guard);
      if (folder instanceof Refusal) {
        const isShareable = isAbsolute(cwd) && ['outside', 'private'].includes(guard.verdict(cwd));
        outside.push({ sessions, remedy: isShareable ? folder.message : undefined });
      } else folders.set(cwd, folder);
    }
    // The guard is asked every time. The list is made again only if it answers otherwise.
    const verdicts = JSON.stringify([...folders].map(([cwd, { real, exists }]) => [cwd, real, exists]));
    if (ordering.shared?.verdicts !== verdicts) {
      const sessions: SharedSession[] = [];
      for (const session of ordering.latestFirst) {
        const folder = folders.get(session.cwd);
        if (folder) sessions.push(this.#share(session, folder));
      }
      ordering.shared = { verdicts, sessions };
    }
    return { sessions: ordering.shared.sessions, folders, outside, problems: this.#problems };
  }

  /** By its id, either end of it, its alias, or the alias of a project, which means its latest session. */
  async find(typed: string, guard: PathGuard): Promise<SharedSession> {
    const session = await this.tryFind(typed, guard);
    if (session) return session;
    // The rest of a transcript's path spells its folder, which may not be shared.
    const isId = typed.length >= SHORTEST_ID && /^[\da-f-]+$/.test(typed);
    const unread = isId && this.#problems.find(({ path }) => basename(path).includes(typed));
    throw new Refusal(
      unread
        ? `That session's transcript is not understood: ${unread.cause}. The owner can run: homeport doctor`
        : `No shared session has the id or alias "${visible(typed)}". search_agent_sessions finds one by its words.`,
    );
  }

  /** As `find`, but undefined if there is no such session. */
  async tryFind(typed: string, guard: PathGuard): Promise<SharedSession | undefined> {
    await this.index.ask('refresh', undefined);
    const id = typed.trim().replace(/^…|…$/g, '').toLowerCase();
    // The alias of a session that is not shared is as unknown as any other word.
    const named = this.#byId.get(this.names.target('session', typed) ?? '');
    const isNamed = named && !(cleared(named.cwd, guard) instanceof Refusal);
    const exact = isNamed ? named : (this.#byId.get(id) ?? this.#byId.get(typed));
    const project = exact ? undefined : this.aliasedFolder(typed, guard);
    if (project) {
      const { sessions } = await this.list(guard);
      return sessions.find(({ folder, archived }) => folder.real === project && !archived);
    }
    const isAlike = (one: Indexed): boolean =>
      id.length >= SHORTEST_ID && (one.id.startsWith(id) || one.id.endsWith(id));
    const matches = exact ? [exact] : [...this.#byId.values()].filter(isAlike);
    let refusal: Refusal | undefined;
    const shared = matches.flatMap((session) => {
      const folder = cleared(session.cwd, guard);
      if (!(folder instanceof Refusal)) return [this.#share(session, folder)];
      refusal = new Refusal(`That session is not shared. ${folder.message}`);
      return [];
    });
    if (shared.length > 1) {
      const some = shared.slice(0, 5).map((session) => `${session.id} (${session.name})`);
      throw new Refusal(
        `${id} fits ${count(shared.length, 'session')}. Give a whole id: ${some.join(', ')}.`,
      );
    }
    if (refusal && shared.length === 0) throw refusal;
    return shared[0];
  }

  /** A stretch of a session's entries: by default, the latest. The caller has found the session first. */
  page(id: string, range: Range): Promise<Page> {
    return this.index.ask('page', { id, ...range });
  }

  /** Hears of every change to any session, shared or not, until the returned function is called. */
  follow(listener: Listener): () => void {
    if (this.#listeners.add(listener).size === 1) this.index.follow(true);
    return () => {
      if (this.#listeners.delete(listener) && this.#listeners.size === 0) this.index.follow(false);
    };
  }

  /** The path of the project with this alias, if it is shared. */
  aliasedFolder(typed: string, guard: PathGuard): string | undefined {
    const path = this.names.target('project', typed);
    return path && !(cleared(path, guard) instanceof Refusal) ? path : undefined;
  }

  close(): void {
    this.index.close();
  }

  /** Made again only when something differs, since a list may hold ten thousand. */
  #share(session: Indexed, folder: SharedPath): SharedSession {
    const name = this.names.of('session').get(session.id);
    const [alias, archived] = [name?.alias, name?.archived ?? session.shelved];
    const known = this.#shared.get(session);
    const isSamePlace = known?.folder.real === folder.real && known.folder.exists === folder.exists;
    if (isSamePlace && known.alias === alias && known.archived === archived) return known;
    const shortId = session.id.slice(-8);
    const shared = { ...session, folder, alias, archived, name: alias ?? session.title, shortId };
    this.#shared.set(session, shared);
    return shared;
  }

  #apply(
    { changed, removed, problems }: Changes,
    isFirst: boolean,
    onFailure: (error: unknown) => void,
  ): void {
    const befores = changed.map(({ id }) => this.#byId.get(id));
    if (isFirst) this.#byId.clear();
    for (const id of removed) this.#byId.delete(id);
    for (const session of changed) this.#byId.set(session.id, session);
    this.#ordering = undefined;
    this.#problems = problems;
    // What was there before anyone looked is no news.
    const isNews = this.#hasReport;
    this.#hasReport = true;
    for (const [index, session] of isNews ? changed.entries() : []) {
      for (const listener of this.#listeners) {
        try {
          listener(session, befores[index]);
        } catch (error) {
          onFailure(error);
        }
      }
    }
  }
}
