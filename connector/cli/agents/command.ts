import { Argument, Option, type Command } from 'commander';
import { currentAccount } from '../../state/state-folder.ts';
import type { Agent } from '../../tools/agents/session.ts';
import { addCommand, addDataCommand } from '../command.ts';
import { ownerCall } from '../owner-call.ts';

export interface LinkOptions {
  dryRun?: boolean;
  statusline?: boolean;
  json?: boolean;
}

const AGENTS = ['claude', 'codex'];

export function addAgents(program: Command): void {
  const agents = addCommand(
    program,
    'agents',
    'Let Claude Code and Codex reach you through Homeport',
    'agents connect',
  );
  const addLink = (name: string, summary: string): Command =>
    addDataCommand(agents, name, summary, `agents ${name} --dry-run`)
      .addArgument(new Argument('[agent]', 'only this one').choices(AGENTS))
      .option('--dry-run', 'show the changes and make none');
  addLink('connect', "Add Homeport's tools and hook to the agents' settings")
    .option('--statusline', "also use Homeport's status line in Claude Code")
    .action(async (agent: Agent | undefined, options: LinkOptions) =>
      (await import('./report.ts')).runConnect(agent, options),
    );
  addLink('disconnect', 'Take out what connect added').action(
    async (agent: Agent | undefined, options: LinkOptions) =>
      (await import('./report.ts')).runDisconnect(agent, options),
  );

  addCommand(
    program,
    'mcp',
    'Serve the local tools to a coding agent, on standard input and output',
    'mcp --agent codex',
  )
    .addOption(new Option('--agent <name>', 'which agent is calling').choices(AGENTS))
    .action(async ({ agent }: { agent?: Agent }) => {
      const listTools = async (): Promise<unknown> => (await ownerCall('list_agent_tools')).data;
      (await import('../../mcp/agent-bridge.ts')).serveAgent({ account: currentAccount(), agent, listTools });
    });
  addCommand(program, 'hook', "Answer one of an agent's hook events", 'hook < event.json').action(async () =>
    (await import('../../hook/hook.ts')).runHook(currentAccount()),
  );
  addCommand(
    program,
    'statusline',
    "Print Claude Code's context size and allowance",
    'statusline < status.json',
  ).action(async () =>
    (await import('../../hook/status-line.ts')).runStatusLine(currentAccount().stateFolder),
  );
}
