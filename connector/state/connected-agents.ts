import { existsSync } from 'node:fs';
import { join } from 'node:path';

const AGENTS = ['claude', 'codex'] as const;

/** What `agents connect` added to an agent's files, kept so that it can be taken out exactly. */
export const receiptFile = (stateFolder: string, agent: string): string =>
  join(stateFolder, `connected-${agent}.json`);

export function connectedAgents(stateFolder: string): (typeof AGENTS)[number][] {
  return AGENTS.filter((agent) => existsSync(receiptFile(stateFolder, agent)));
}
