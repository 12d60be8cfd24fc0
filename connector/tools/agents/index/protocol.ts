import type { AgentHomes } from '../homes.ts';
import type { Agent, Entry, Session } from '../session.ts';
import type { PlanLimit, Tokens } from '../transcripts/conversation.ts';

export interface Setup {
  homes: AgentHomes;
  database: string;
}

/** A transcript that was not understood in full. */
export interface Problem {
  agent: Agent;
  path: string;
  cause: string;
  version?: string;
  /** Only stray lines are lost, as after a crash. */
  isSlight: boolean;
}

export interface Range {
  before?: number;
  after?: number;
  limit: number;
}

export interface Page {
  entries: Entry[];
  total: number;
}

export interface Search {
  query: string;
  limit: number;
  /** The folders whose sessions may be searched, each with the words that name it. */
  folders: ReadonlyMap<string, string>;
  aliases: ReadonlyMap<string, string>;
}

export interface Found {
  hits: { id: string; line: string; role?: Entry['role']; entry?: number; missing: string[] }[];
  /** Sessions that match as many words as the best. */
  total: number;
}

export interface UsageQuery {
  since: number;
  until: number;
  by: 'day' | 'project' | 'model' | 'session';
  folders: ReadonlySet<string>;
  id?: string;
}

export interface Spent extends Tokens {
  /** The day, folder, model or session. */
  group: string;
  model: string;
  /** The highest price threshold that the prompts passed. */
  over: number;
  aside: boolean;
}

export interface Questions {
  refresh: { ask: undefined; answer: undefined };
  page: { ask: Range & { id: string }; answer: Page };
  search: { ask: Search; answer: Found };
  usage: { ask: UsageQuery; answer: { spent: Spent[]; limits: PlanLimit[] } };
}

export type Question<K extends keyof Questions = keyof Questions> = {
  kind: K;
  serial: number;
  ask: Questions[K]['ask'];
};

export type ToThread = Question | { kind: 'follow'; on: boolean } | { kind: 'close' };

/** A session, and whether its own agent has archived it. */
export type Indexed = Session & { shelved: boolean };

export interface Changes {
  changed: Indexed[];
  removed: string[];
  problems: Problem[];
}

export type FromThread = { serial: number; answer: unknown } | Changes;

/** Prompt sizes above which some model costs more. */
export const THRESHOLDS = [100_000, 200_000, 272_000] as const;

/** With a lower ceiling, V8 also collects sooner, which keeps a first index small. */
export const THREAD_LIMITS = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 700 };
