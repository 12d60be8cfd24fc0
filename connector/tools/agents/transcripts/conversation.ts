import { clip } from '../../../../policy/redaction.ts';
import type { Entry, Session, Task, Turn } from '../session.ts';
import { isAmount, stringOf } from './fields.ts';
import { oneLine, safeText } from './wording.ts';

const LONGEST_MESSAGE = 500_000;
const TITLE_WIDTH = 80;
const LAST_TIME = Date.UTC(9999, 0);
/** The line that says who sent a message through Homeport. It would make a poor title. */
const LABEL = /^\[Homeport: [^\n]*\n/;

export interface Tokens {
  /** Without the cached ones. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, at a higher price. */
  hourWrite: number;
}

/** One answer of a model. Copies of it, in this transcript or another, have the same key. */
export interface Reply extends Tokens {
  key: string;
  time: number;
  model: string;
  /** Spent beside the conversation, such as on compaction. */
  aside?: boolean;
}

export interface PlanLimit {
  minutes: number;
  usedPercent: number;
  resetsAt?: number;
  /** When the agent reported it. */
  at: number;
}

type Told =
  | 'branch'
  | 'model'
  | 'contextTokens'
  | 'contextWindow'
  | 'cacheExpiresAt'
  | 'doing'
  | 'permissionMode';

/** What is known of one transcript so far. */
export interface Facts extends Pick<
  Session,
  Told | 'sandbox' | 'turn' | 'tasks' | 'startedAt' | 'lastActivity'
> {
  cwd?: string;
  /** The session whose subagent this is. */
  parent?: string;
  customTitle?: string;
  aiTitle?: string;
  firstPrompt?: string;
  /** Of the agent that last wrote to it. */
  version?: string;
  limits?: PlanLimit[];
  entries: number;
  /** Lines that are no JSON, records of an unknown kind, messages of an unknown shape, replies with no count. */
  faults: { broken: number; unknown: number; strange: number; uncounted: number };
}

/** What an adapter must remember to read on after an append. */
export interface Memory {
  /** Calls that await a result, and the number of each one's entry. */
  calls: [id: string, entry: number][];
  /** The latest prompts or calls, likewise. */
  recent: [id: string, entry: number][];
  lastReply?: string;
  cacheMs?: number;
  /** Codex: the first session of a line of forks, and how tokens have been reported. */
  family?: string;
  hasRecords?: boolean;
  lastTotal?: string;
  answered?: boolean;
}

export const noFacts = (): Facts => ({
  startedAt: 0,
  lastActivity: 0,
  turn: { state: 'none', at: 0, ended: 0 },
  tasks: [],
  entries: 0,
  faults: { broken: 0, unknown: 0, strange: 0, uncounted: 0 },
});

export const titleOf = (text: unknown): string | undefined =>
  typeof text === 'string' ? stringOf(oneLine(text, TITLE_WIDTH)) : undefined;

/** A conversation as an adapter tells it, record by record. It only ever grows. */
export class Conversation {
  readonly facts: Facts;
  readonly memory: Memory;
  /** The latest entries. Whoever stores them takes them from the front. */
  readonly tail: Entry[];
  readonly replies: Reply[] = [];
  /** Whether an entry was added or altered. */
  changed = false;
  /** The time of the record being read. */
  time: number;

  constructor(facts = noFacts(), memory: Memory = { calls: [], recent: [] }, tail: Entry[] = []) {
    this.facts = facts;
    this.memory = memory;
    this.tail = tail;
    this.time = facts.lastActivity;
  }

  /** Moves the clock to a record's timestamp. */
  at(timestamp: unknown): void {
    const time = typeof timestamp === 'string' ? Date.parse(timestamp) : timestamp;
    if (isAmount(time) && time < LAST_TIME) this.time = time;
  }

  /** Keeps a short name, such as a branch, redacting it only when it changes. */
  learn(fact: 'branch' | 'model' | 'permissionMode' | 'sandbox' | 'version', value: unknown): void {
    if (typeof value === 'string' && value !== '' && value !== this.facts[fact])
      this.facts[fact] = oneLine(value, 100);
  }

  say(role: Exclude<Entry['role'], 'tool'>, said: string): void {
    const text = clip(safeText(said).trim(), LONGEST_MESSAGE);
    if (text === '') return;
    if (role === 'user' || role === 'peer')
      this.facts.firstPrompt ??= titleOf(text.slice(0, 1000).replace(LABEL, ''));
    this.#add({ number: this.facts.entries + 1, role, time: this.time, text });
  }

  call(id: string, tool: string, subject: string): void {
    const number = this.facts.entries + 1;
    const name = /^[A-Za-z_]{1,14}$/.test(tool) ? tool : oneLine(tool, 80);
    const text = oneLine(subject);
    this.#add({ number, role: 'tool', time: this.time, text, tool: name, outcome: 'running' });
    this.memory.calls.push([id, number]);
    this.#noteDoing();
    // Results that never come must not pile up.
    if (this.memory.calls.length > 200) this.settle(this.memory.calls[0]?.[0], 'done');
  }

  /** The entry of a call that awaits its result. */
  pending(id: unknown): Entry | undefined {
    const number = this.memory.calls.find(([known]) => known === id)?.[1];
    return number === undefined ? undefined : this.tail[number - (this.tail[0]?.number ?? 0)];
  }

  settle(id: unknown, outcome: Entry['outcome']): void {
    const entry = this.pending(id);
    this.memory.calls = this.memory.calls.filter(([known]) => known !== id);
    this.#noteDoing();
    if (!entry) return;
    entry.outcome = outcome;
    this.#touch();
  }

  remember(id: string): void {
    if (this.memory.recent.push([id, this.facts.entries + 1]) > 40) this.memory.recent.shift();
  }

  recall(id: unknown): number | undefined {
    return this.memory.recent.find(([known]) => known === id)?.[1];
  }

  beginTurn(): void {
    const { state, ended } = this.facts.turn;
    if (state !== 'running') this.facts.turn = { state: 'running', at: this.time, ended };
  }

  /** For a prompt that starts a turn by itself. One still running was cut off, as when its agent is killed. */
  beginNewTurn(): void {
    for (const [id] of this.memory.calls) this.settle(id, 'failed');
    this.facts.turn = { state: 'running', at: this.time, ended: this.facts.turn.ended };
  }

  endTurn(state: Exclude<Turn['state'], 'none' | 'running'>, error?: string): void {
    const { turn } = this.facts;
    if (turn.state !== 'running') return;
    for (const [id] of this.memory.calls) this.settle(id, state === 'finished' ? 'done' : 'failed');
    this.facts.turn = { state, at: this.time, ended: turn.ended + 1, error: error && oneLine(error) };
  }

  startTask(id: string, kind: Task['kind'], description: string): void {
    this.endTask(id);
    this.facts.tasks.push({ id: oneLine(id), kind, description: oneLine(description), startedAt: this.time });
    if (this.facts.tasks.length > 100) this.facts.tasks.shift();
  }

  endTask(id: unknown): void {
    this.facts.tasks = this.facts.tasks.filter((task) => task.id !== id);
  }

  spend(reply: Reply): void {
    const last = this.replies.at(-1);
    if (last?.key !== reply.key) this.replies.push(reply);
    else if (reply.output >= last.output) Object.assign(last, reply, { time: last.time });
  }

  #noteDoing(): void {
    const call = this.pending(this.memory.calls[0]?.[0]);
    this.facts.doing = call && `${call.tool}${call.text && ': '}${call.text}`;
  }

  #add(entry: Entry): void {
    this.tail.push(entry);
    this.facts.entries = entry.number;
    this.facts.startedAt ||= this.time;
    this.#touch();
  }

  #touch(): void {
    this.changed = true;
    this.facts.lastActivity = Math.max(this.facts.lastActivity, this.time);
  }
}
