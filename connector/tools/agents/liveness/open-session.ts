import type { Activity, Agent } from '../session.ts';

/** A session that some process has open. */
export interface OpenSession extends Activity {
  agent: Agent;
  /** A `program` runs it without a terminal, as `claude -p` and `codex exec` do. */
  where: 'terminal' | 'background' | 'program' | 'homeport';
  pid?: number | undefined;
  /** When it entered its state. */
  since?: number | undefined;
  /** Where Claude Code takes messages from other sessions. */
  socket?: string | undefined;
  /** Whether a second process has it open as well. */
  isContested?: boolean;
  /** Whether Codex's daemon holds it. */
  inDaemon?: boolean;
}

export type OpenSessions = Map<string, OpenSession>;
