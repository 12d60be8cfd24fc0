import { Refusal } from '../../../policy/refusal.ts';
import { connectedAgents } from '../../state/connected-agents.ts';
import type { Account } from '../../state/state-folder.ts';
import { AGENT_NAMES } from '../../tools/agents/session.ts';
import { warning, type Finding } from '../../tunnel/finding.ts';
import { agentsFound, BOTH, connect } from '../agents/connecting.ts';
import type { Guide } from './guide.ts';

/** Connects the agents that are here, if the owner wants it, and says how that went. */
export async function offerAgents(
  guide: Guide,
  wanted: boolean | undefined,
  account: Account,
): Promise<Finding[]> {
  const found = agentsFound(account);
  if (wanted) return (await connect(found.length > 0 ? found : BOTH, account)).findings;
  const agents = found.filter((agent) => !connectedAgents(account.stateFolder).includes(agent));
  if (wanted === false || agents.length === 0) return [];
  const names = agents.map((agent) => AGENT_NAMES[agent]).join(' and ');
  const question = `Let ${names} reach you, and hold destructive commands while you are away? This adds a hook and an MCP server.`;
  if (!(await guide.ask?.confirm(question))) return [];
  try {
    return (await connect(agents, account)).findings;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [warning(error.message, 'Then run: homeport agents connect')];
  }
}
