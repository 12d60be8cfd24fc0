import { existsSync, readFileSync } from 'node:fs';
import type { Notifications } from '../../../owner/notifications.ts';
import { connectedAgents, receiptFile } from '../../../state/connected-agents.ts';
import { AGENT_NAMES, type Agent } from '../session.ts';
import { parseFields, stringOf } from '../transcripts/fields.ts';

/** Why a connected agent can no longer start the hook, as after a change of Node version. */
export function hookProblem(stateFolder: string, agent: Agent): string | undefined {
  const { node, bin } = parseFields(readFileSync(receiptFile(stateFolder, agent), 'utf8')) ?? {};
  const gone = [node, bin].map((path) => stringOf(path) ?? '').find((path) => !existsSync(path));
  if (gone === undefined) return undefined;
  return `${AGENT_NAMES[agent]} is unprotected: ${gone || 'the record of its hook'} is gone.`;
}

/** An owner who is away relies on the hook, and an agent that cannot start it goes on without. */
export function reportLostHooks(stateFolder: string, notifications: Notifications): void {
  for (const agent of connectedAgents(stateFolder)) {
    const problem = hookProblem(stateFolder, agent);
    const message = `${problem} Run: homeport agents connect`;
    if (problem) notifications.add({ severity: 'important', source: 'agents', message });
  }
}
