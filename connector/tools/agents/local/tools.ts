import type { EventEmitter } from 'node:events';
import { count } from '../../../calls/phrases.ts';
import { text } from '../../../calls/result.ts';
import { isForAgents } from '../../../calls/rights.ts';
import { defineTool, type Tool } from '../../../calls/tool.ts';
import type { Approvals } from '../../../owner/approvals.ts';
import type { Presence } from '../../../owner/presence.ts';
import { hookTools } from './hook-tools.ts';
import { questionTool } from './question-tool.ts';

/** Says `changed` when `connectedAgents` may give another answer. */
export type AgentLink = EventEmitter<{ changed: [] }>;

interface LocalParts {
  approvals: Approvals;
  presence: Presence;
  agentLink: AgentLink;
  allTools(): readonly Tool[];
  /** The tools as entries of MCP's tools/list. */
  listed(tools: readonly Tool[]): Promise<unknown[]>;
}

/** What serves the coding agents on this PC. */
export function localAgentTools(parts: LocalParts): Tool[] {
  return [
    questionTool(parts.approvals),
    ...hookTools(parts),
    defineTool({
      name: 'list_agent_tools',
      scope: 'owner',
      effect: 'reads',
      tallied: true,
      description: 'The tools that `homeport mcp` offers to a coding agent.',
      input: {},
      async run() {
        const tools = parts.allTools().filter((tool) => isForAgents(tool) && !tool.cardsOnly);
        const names = tools.map(({ name }) => name).join(', ');
        return { text: `${count(tools.length, 'tool')}: ${names}`, data: await parts.listed(tools) };
      },
    }),
    defineTool({
      name: 'note_agents_connected',
      scope: 'owner',
      effect: 'acts',
      description: 'Tells the gateway that agents were connected or disconnected.',
      input: {},
      run() {
        parts.agentLink.emit('changed');
        return text('Noted.');
      },
    }),
  ];
}
