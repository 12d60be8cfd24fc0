import { count } from '../../../calls/phrases.ts';
import type { Task } from '../session.ts';
import type { Indexed, Problem } from './protocol.ts';
import type { Transcript } from './reading.ts';

const HOUR_MS = 3_600_000;

/** A session and the transcripts that make it up: its own first, then its subagents'. */
export interface Family {
  session: Indexed;
  transcripts: [Transcript, ...Transcript[]];
  /** Its title and branch, folded for search when first needed. */
  words?: string;
}

export function problemOf({ agent, path, facts, failure, offset, stamp }: Transcript): Problem | undefined {
  const { broken, unknown, strange, uncounted } = facts.faults;
  const problem = (cause: string, isSlight = false): Problem => ({
    agent,
    path,
    cause,
    version: facts.version,
    isSlight,
  });
  if (failure) return problem(failure);
  // A first line is written at once, so one that has no end is of some other format.
  const isOneLine = offset === 0 && stamp.size > 1000;
  if (facts.entries === 0 && (unknown + broken + strange > 0 || isOneLine))
    return problem('no message in it is in a known format');
  if (facts.entries > 0 && !facts.cwd) return problem('it names no folder');
  if (strange > 0) return problem(`it has ${count(strange, 'message')} in an unknown format`);
  if (uncounted > 0) return problem(`it has ${count(uncounted, 'reply', 'replies')} with no token count`);
  return broken > 0 ? problem(`it has ${count(broken, 'damaged line')}`, true) : undefined;
}

function tasksOf(own: Transcript, subagents: readonly Transcript[]): Task[] {
  const ended = subagents.filter(({ facts }) => facts.turn.state !== 'running' && facts.turn.ended > 0);
  const launched = own.facts.tasks.filter(({ id }) => !ended.some(({ session }) => session === id));
  const { turn } = own.facts;
  // Claude Code's other subagents live within one turn. Those of Codex outlast it, and a killed one never ends.
  const since =
    own.agent === 'codex' ? own.facts.lastActivity - HOUR_MS : turn.state === 'running' ? turn.at : Infinity;
  const running = subagents.filter(
    ({ session, facts }) =>
      facts.turn.state === 'running' &&
      !launched.some(({ id }) => id === session) &&
      facts.lastActivity >= since,
  );
  return launched.concat(
    running.map(({ session, facts }) => ({
      id: session,
      kind: 'subagent',
      description: [facts.aiTitle, facts.firstPrompt].filter(Boolean).join(': '),
      startedAt: facts.turn.at,
    })),
  );
}

function sessionOf(own: Transcript, subagents: readonly Transcript[], name?: string): Indexed | undefined {
  const { facts } = own;
  const problem = problemOf(own);
  if (!facts.cwd || (facts.entries === 0 && facts.turn.state === 'none' && !problem)) return undefined;
  const latest = subagents.reduce((time, one) => Math.max(time, one.facts.lastActivity), facts.lastActivity);
  return {
    id: own.session,
    agent: own.agent,
    cwd: facts.cwd,
    transcript: own.path,
    title: name ?? facts.customTitle ?? facts.aiTitle ?? facts.firstPrompt ?? 'Untitled',
    branch: facts.branch,
    model: facts.model,
    startedAt: facts.startedAt || own.stamp.mtimeMs,
    lastActivity: Math.max(latest, facts.turn.at) || own.stamp.mtimeMs,
    contextTokens: facts.contextTokens,
    contextWindow: facts.contextWindow,
    cacheExpiresAt: facts.cacheExpiresAt,
    permissionMode: facts.permissionMode,
    sandbox: facts.sandbox,
    turn: facts.turn,
    doing: facts.doing,
    tasks: tasksOf(own, subagents),
    entryCount: own.facts.entries,
    revision: own.revision,
    problem: problem?.cause,
    shelved: own.shelved,
  };
}

/** Claude Code's subagents can outlast their session's transcript. Their words and tokens still count for it. */
function remainsOf(id: string, subagents: readonly Transcript[]): Family | undefined {
  const first = subagents.find(({ agent, facts }) => agent === 'claude' && facts.cwd && facts.entries > 0);
  const others = subagents.filter((one) => one !== first);
  const session = first && sessionOf(first, others);
  if (!session) return undefined;
  const problem = "it is gone, and this is what a subagent's holds";
  return { session: { ...session, id, tasks: [], problem, shelved: true }, transcripts: [first, ...others] };
}

/** Puts transcripts together into sessions. */
export class Catalog {
  readonly families = new Map<string, Family>();
  readonly problems = new Map<string, Problem>();
  /** Transcripts by the session that they are of, and by that which they are a subagent of. */
  readonly #own = new Map<string, Transcript[]>();
  readonly #children = new Map<string, Transcript[]>();
  readonly #stale = new Set<string>();

  /** Puts `now` in the place of `before`. Either may be absent. */
  replace(before: Transcript | undefined, now: Transcript | undefined): void {
    for (const transcript of [before, now]) {
      if (!transcript) continue;
      const { path, session, facts } = transcript;
      const file = (map: Map<string, Transcript[]>, key: string): void => {
        const others = map.get(key)?.filter((one) => one.path !== path) ?? [];
        map.set(key, transcript === now ? [...others, now] : others);
      };
      if (transcript.parent === undefined) file(this.#own, session);
      if (facts.parent) file(this.#children, facts.parent);
      this.touch(facts.parent ?? session);
      this.touch(session);
      const problem = now && problemOf(now);
      if (problem) this.problems.set(path, problem);
      else this.problems.delete(path);
    }
  }

  touch(id: string): void {
    this.#stale.add(id);
  }

  /** Rebuilds the sessions that changed. `names` are those that Codex keeps apart from its transcripts. */
  settle(names: ReadonlyMap<string, string>): { changed: Indexed[]; removed: string[] } {
    const changed: Indexed[] = [];
    const removed: string[] = [];
    for (const id of this.#stale) {
      const family = this.#familyOf(id, names.get(id));
      if (family) {
        this.families.set(id, family);
        changed.push(family.session);
      } else if (this.families.delete(id)) removed.push(id);
    }
    this.#stale.clear();
    return { changed, removed };
  }

  #familyOf(id: string, name: string | undefined): Family | undefined {
    for (const child of this.#children.get(id) ?? []) if (child.agent === 'codex') this.touch(child.session);
    // A session that was moved or compressed can be in two files for a while.
    const [own, ...copies] = this.#own.get(id)?.toSorted((a, b) => b.stamp.mtimeMs - a.stamp.mtimeMs) ?? [];
    const subagents = this.#descendants(id);
    if (!own) return remainsOf(id, subagents);
    const { parent = id } = own.facts;
    // Without its parent, a subagent of Codex is a session like any other.
    if (parent !== id && (own.agent === 'claude' || this.#own.get(parent)?.length)) {
      this.touch(parent);
      return undefined;
    }
    const session = sessionOf(own, subagents, name);
    const alike = copies.filter(({ facts }) => facts.cwd === session?.cwd);
    return session && { session, transcripts: [own, ...subagents, ...alike] };
  }

  #descendants(id: string, depth = 0): Transcript[] {
    const children = depth > 8 ? [] : (this.#children.get(id) ?? []).filter(({ session }) => session !== id);
    return children.flatMap((child) => [child, ...this.#descendants(child.session, depth + 1)]);
  }
}
