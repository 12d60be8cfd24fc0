import { homedir, tmpdir } from 'node:os';
import { classifyCommand, classifyTool } from './classify.ts';
import type { Shell } from './step.ts';

/** A tool call of Claude Code or Codex. */
export interface AgentCall {
  tool: string;
  input: unknown;
  /** The folder in which it runs, if that is known. */
  cwd: string | undefined;
}

const SHELLS = new Map<string, Shell>([
  ['Bash', 'bash'],
  ['Monitor', 'bash'],
  ['PowerShell', 'powershell'],
]);

/** The tools that `dangerOf` can find destructive, as a hook's matcher. */
export const JUDGED_TOOLS = `^(${[...SHELLS.keys()].join('|')}|apply_patch|mcp__.*)$`;

export function commandOf(input: unknown): string | undefined {
  const isThere = typeof input === 'object' && input !== null && 'command' in input;
  return isThere && typeof input.command === 'string' ? input.command : undefined;
}

/** Why an agent's tool call needs the owner's yes, or undefined when it is everyday work. */
export function dangerOf({ tool, input, cwd }: AgentCall, home = homedir()): string | undefined {
  const [shell, command] = [SHELLS.get(tool), commandOf(input)];
  // Codex also takes a patch as a shell command.
  const isPatch = tool === 'apply_patch' || (shell && command?.includes('apply_patch'));
  if (isPatch && /^\s*\*\*\* Delete File:/m.test(command ?? '')) return 'deletes files (apply_patch)';
  // Homeport's own tools can remove only the agent's own watches.
  if (!shell) return /^mcp__(?!homeport__)/.test(tool) ? classifyTool(tool) : undefined;
  if (command === undefined) return tool === 'Monitor' ? undefined : 'came in a form that could not be read';
  return classifyCommand(command, shell, { cwd, home, scratch: [tmpdir(), '/tmp', '/var/tmp'] });
}
