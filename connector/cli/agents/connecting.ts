import { existsSync } from 'node:fs';
import type { Account } from '../../state/state-folder.ts';
import { Programs } from '../../system/programs.ts';
import { agentHomes } from '../../tools/agents/homes.ts';
import type { Agent } from '../../tools/agents/session.ts';
import { callGateway } from '../../control/client.ts';
import type { Finding } from '../../tunnel/finding.ts';
import { Link, type Change } from './link.ts';
import { protectionOf } from './protection.ts';

export const BOTH: readonly Agent[] = ['claude', 'codex'];

export interface Outcome {
  changes: Change[];
  /** How well each agent is protected now. */
  findings: Finding[];
  gatewayRuns?: boolean;
}

/** The agents that have been run or installed for this account. */
export function agentsFound(account: Account): Agent[] {
  const programs = new Programs(account.env);
  return BOTH.filter((agent) => existsSync(agentHomes(account)[agent]) || programs.find(agent));
}

const tellGateway = async ({ stateFolder }: Account): Promise<boolean> =>
  (await callGateway(stateFolder, 'note_agents_connected', {})) !== undefined;

export async function connect(
  agents: readonly Agent[],
  account: Account,
  { dryRun = false, statusline = false } = {},
): Promise<Outcome> {
  const links = agents.map((agent) => new Link(agent, account));
  for (const link of links) link.aim(statusline);
  const changes = links.flatMap((link) => link.plan('connect'));
  if (dryRun) return { changes, findings: [] };
  for (const link of links) await link.connect();
  const findings = await Promise.all(agents.map((agent) => protectionOf(new Link(agent, account))));
  return { changes, findings, gatewayRuns: await tellGateway(account) };
}

export async function disconnect(
  agents: readonly Agent[],
  account: Account,
  { dryRun = false } = {},
): Promise<Outcome> {
  const links = agents.map((agent) => new Link(agent, account)).filter((link) => link.leftTraces());
  const changes = links.flatMap((link) => link.plan('disconnect'));
  if (dryRun) return { changes, findings: [] };
  // In reverse, since the first may have made a folder or file that both use.
  for (const link of links.toReversed()) await link.disconnect();
  await tellGateway(account);
  return { changes, findings: [] };
}
