// What the owner's calls return as data. The console's app imports these types. All text is redacted.
import type { Activity, Entry, Session } from '../session.ts';

type Copied =
  | 'id'
  | 'agent'
  | 'title'
  | 'branch'
  | 'model'
  | 'lastActivity'
  | 'turn'
  | 'tasks'
  | 'entryCount'
  | 'revision';

export interface SessionRow extends Pick<Session, Copied | 'contextTokens' | 'contextWindow' | 'problem'> {
  shortId: string;
  /** Its alias, or else its title. */
  name: string;
  alias?: string;
  archived: boolean;
  /** The folder, as results show it, and its alias or last name. */
  project: string;
  projectName: string;
  state: Activity['state'] | 'closed';
  waitingFor?: string;
  /** The tool call that it runs or asks about. */
  doing?: string;
}

interface Noted {
  /** Sessions that are not shared, and transcripts that are not understood. */
  notes: string[];
}

export interface SessionsData extends Noted {
  sessions: SessionRow[];
  total: number;
}

export interface SearchData extends Noted {
  sessions: (SessionRow & { line: string; entry?: number })[];
}

export interface SessionData {
  session: SessionRow;
  entries: Entry[];
  total: number;
}

export interface ProjectRow {
  path: string;
  name: string;
  alias?: string;
  exists: boolean;
  branch?: string;
  /** Changed and untracked files. Absent outside a repository, or if git gave no answer in time. */
  changes?: number;
  sessions: number;
  live: number;
  lastActivity: number;
}

export interface ProjectsData extends Noted {
  projects: ProjectRow[];
  total: number;
}

export interface UsageRow {
  label: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** In US dollars, without the models that have no price. */
  cost: number;
}

export interface LimitRow {
  agent: Session['agent'];
  window: string;
  usedPercent: number;
  resetsAt?: number;
  /** When the agent reported it. */
  at: number;
}

export interface UsageData extends Noted {
  total: UsageRow;
  rows: UsageRow[];
  limits: LimitRow[];
  unpriced: string[];
}
