import { dirname, join } from 'node:path';
import { JUDGED_TOOLS } from '../../../policy/destructive/agent-call.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { AGENT_WAITS_SECONDS } from '../../hook/time-limits.ts';
import type { Agent } from '../../tools/agents/session.ts';
import type { Entry } from './json-entries.ts';

/** The copy of Homeport that the agents are to start. */
export interface Installation {
  node: string;
  bin: string;
  stateFolder: string;
}

export const HOOK_MARK = /homeport-hook\.cjs/;
export const SERVER_MARK = /"mcp","--agent"/;
/** These reach only the owner. Asking permission to ask the owner would stall an agent that is left alone. */
const UNASKED_TOOLS = [
  'request_user_approval',
  'notify_user',
  'watch_job',
  'list_status_watches',
  'remove_status_watch',
];

function windowsCommand([node = '', ...args]: readonly string[]): string {
  const odd = args.find((arg) => /[$`%!"]/.test(arg));
  if (odd)
    throw new Refusal(`${odd} holds a character that a shell would act on. Move it to a plainer folder.`);
  // Git Bash, PowerShell and cmd all read this form. PowerShell takes a quoted first word for mere text.
  const program = /^[\w:\\/.-]+$/.test(node) ? node : 'node';
  return [program, ...args.map((arg) => `"${arg}"`)].join(' ').replaceAll('\\', '/');
}

export const entryFile = (bin: string, entry: string): string => join(dirname(bin), `homeport-${entry}.cjs`);

/** The agents hand this to a shell. */
export function commandFor(
  entry: string,
  { node, bin, stateFolder }: Installation,
  platform = process.platform,
): string {
  const words = [node, entryFile(bin, entry), stateFolder];
  if (platform === 'win32') return windowsCommand(words);
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}

export function hookEntries(agent: Agent, installation: Installation): Entry[] {
  const command = commandFor('hook', installation);
  const entry = (event: string, hook: object, matcher?: string): Entry => ({
    path: ['hooks', event],
    kind: 'item',
    value: { ...(matcher && { matcher }), hooks: [{ type: 'command', command, ...hook }] },
    mark: HOOK_MARK,
  });
  // Codex shows its own dialog only after the hook, so someone at the terminal needs to be told why it waits.
  const waiting = agent === 'codex' && {
    statusMessage: 'Asking through Homeport. To answer here: homeport approvals',
  };
  return [
    entry('PreToolUse', { timeout: AGENT_WAITS_SECONDS }, JUDGED_TOOLS),
    entry('PermissionRequest', { timeout: AGENT_WAITS_SECONDS, ...waiting }),
    entry('UserPromptSubmit', { timeout: 10 }),
  ];
}

export const allowEntries = (): Entry[] =>
  UNASKED_TOOLS.map((tool) => ({
    path: ['permissions', 'allow'],
    kind: 'item',
    value: `mcp__homeport__${tool}`,
    mark: new RegExp(`^"mcp__homeport__${tool}"$`),
  }));

export const statusLineEntry = (installation: Installation): Entry => ({
  path: ['statusLine'],
  kind: 'setting',
  value: { type: 'command', command: commandFor('statusline', installation) },
  mark: /homeport-statusline\.cjs/,
});

export const claudeServerEntry = ({ node, bin, stateFolder }: Installation): Entry => ({
  path: ['mcpServers', 'homeport'],
  kind: 'name',
  value: {
    type: 'stdio',
    command: node,
    args: [bin, 'mcp', '--agent', 'claude'],
    env: { HOMEPORT_HOME: stateFolder },
  },
  mark: SERVER_MARK,
});

/** A JSON string is a TOML string too. */
export const codexServerTable = ({ node, bin, stateFolder }: Installation): string[] => [
  '[mcp_servers.homeport]',
  `command = ${JSON.stringify(node)}`,
  `args = [${JSON.stringify(bin)}, "mcp", "--agent", "codex"]`,
  `env = { HOMEPORT_HOME = ${JSON.stringify(stateFolder)} }`,
  `tool_timeout_sec = ${AGENT_WAITS_SECONDS}`,
];
