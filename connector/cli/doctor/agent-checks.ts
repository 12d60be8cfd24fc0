import { currentAccount } from '../../state/state-folder.ts';
import { AGENT_NAMES, type Agent } from '../../tools/agents/session.ts';
import { Link } from '../agents/link.ts';
import { protectionOf } from '../agents/protection.ts';
import type { Check } from './check.ts';

const connection = (agent: Agent): Check => ({
  name: AGENT_NAMES[agent],
  run: () => protectionOf(new Link(agent, currentAccount())),
});

export const claudeCode = connection('claude');
export const codex = connection('codex');
