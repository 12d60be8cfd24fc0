import { join, resolve } from 'node:path';
import type { Account } from '../../state/state-folder.ts';
import type { Agent } from './session.ts';

export type AgentHomes = Readonly<Record<Agent, string>>;

/** Where each agent keeps its settings and transcripts. */
export function agentHomes({ home, env }: Pick<Account, 'home' | 'env'>): AgentHomes {
  return {
    claude: env.CLAUDE_CONFIG_DIR ? resolve(env.CLAUDE_CONFIG_DIR) : join(home, '.claude'),
    codex: env.CODEX_HOME ? resolve(env.CODEX_HOME) : join(home, '.codex'),
  };
}
