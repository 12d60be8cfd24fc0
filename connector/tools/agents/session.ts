export type Agent = 'claude' | 'codex';

export const AGENT_NAMES: Readonly<Record<Agent, string>> = { claude: 'Claude Code', codex: 'Codex' };

/** The latest turn as the transcript tells it. A killed agent leaves it `running`: only liveness knows. */
export interface Turn {
  state: 'none' | 'running' | 'finished' | 'interrupted' | 'failed';
  /** When it reached that state. */
  at: number;
  /** How many turns have ended, so that a poll cannot miss a short one. */
  ended: number;
  error?: string;
}

/** A background command or a subagent that was started and has not been reported as ended. */
export interface Task {
  id: string;
  kind: 'command' | 'subagent';
  description: string;
  startedAt: number;
}

/** A session of either agent. Times are in milliseconds, and all text is redacted. */
export interface Session {
  id: string;
  agent: Agent;
  /** The folder in which it began, as the agent wrote it. */
  cwd: string;
  transcript: string;
  title: string;
  branch?: string;
  model?: string;
  startedAt: number;
  lastActivity: number;
  contextTokens?: number;
  contextWindow?: number;
  /** When the prompt cache of the last reply lapses. */
  cacheExpiresAt?: number;
  /** Claude Code's permission mode, or Codex's approval policy. */
  permissionMode?: string;
  /** Codex's sandbox policy. */
  sandbox?: string;
  turn: Turn;
  /** The first tool call that has no result yet. */
  doing?: string;
  tasks: Task[];
  entryCount: number;
  /** Changes whenever its entries do. */
  revision: number;
  /** What of its transcript could not be understood. */
  problem?: string;
}

/** One step of a conversation. A `peer` is another session or Homeport; a `note` is the agent's own remark. */
export interface Entry {
  /** Its place in the conversation, from 1. */
  number: number;
  role: 'user' | 'peer' | 'assistant' | 'tool' | 'note';
  time: number;
  /** Markdown, or one line for a tool call. Never a tool's output. */
  text: string;
  /** For a tool call: its name, and how it stands. */
  tool?: string;
  outcome?: 'running' | 'done' | 'failed' | 'declined';
}

/** What a session that is open in some process is doing. */
export interface Activity {
  state: 'working' | 'idle' | 'waiting';
  waitingFor?: string;
}
