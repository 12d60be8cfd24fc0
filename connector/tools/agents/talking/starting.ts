import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { PathGuard, SharedPath } from '../../../../policy/path-guard.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import type { CallContext, Proposal } from '../../../calls/tool.ts';
import { AGENT_NAMES, type Agent } from '../session.ts';
import { harmless, labelled } from './label.ts';
import { folderRisk } from './prompts.ts';
import { keyOf } from './repeats.ts';
import type { SendingParts } from './sending.ts';

/** Files by which a folder can have an agent run programs, with no prompt. */
const SETTINGS: Readonly<Record<Agent, readonly string[]>> = {
  claude: [
    '.claude/settings.json',
    '.claude/settings.local.json',
    '.claude/agents',
    '.claude/commands',
    '.claude/skills',
    '.mcp.json',
  ],
  codex: ['.codex'],
};

/** Such a file in the folder or above it. Those of the home folder are the owner's own. */
function settingsFile(agent: Agent, folder: string, guard: PathGuard): string | undefined {
  if (folder === guard.home || folder === dirname(folder)) return undefined;
  const found = SETTINGS[agent].map((name) => join(folder, name)).find((path) => existsSync(path));
  return found ?? settingsFile(agent, dirname(folder), guard);
}

async function reasonToAsk(agent: Agent, folder: SharedPath, parts: SendingParts): Promise<string | false> {
  const { sessions, guard } = parts;
  const risk = folderRisk(parts, folder);
  if (risk) return `It ${risk}`;
  // Without a terminal, an agent does not ask whether a folder is trusted.
  const settings = settingsFile(agent, folder.real, guard);
  if (settings === undefined) return false;
  const earlier = (await sessions.list(guard)).sessions;
  return (
    !earlier.some((one) => one.agent === agent && one.folder.real === folder.real) &&
    `It has never run in this folder, and would load ${guard.show(settings)}, which can run programs`
  );
}

export async function proposeStart(
  { agent, cwd, message }: { agent: Agent; cwd: string; message: string },
  parts: SendingParts,
  { guard, caller }: CallContext,
): Promise<Proposal> {
  const { sessions, dispatcher } = parts;
  const words = harmless(message);
  if (words === '') throw new Refusal('The message is empty.');
  const folder: SharedPath = guard.clear(sessions.aliasedFolder(cwd, guard) ?? cwd);
  if (!folder.isFolder) throw new Refusal(`${folder.shown} is not a folder.`);
  return {
    title: `Start ${AGENT_NAMES[agent]} in ${folder.shown}`,
    detail: words,
    danger: undefined,
    waits: await reasonToAsk(agent, folder, parts),
    async run(context) {
      const delivery = await dispatcher.repeats.once(keyOf(caller, agent, folder.real, words), caller, () =>
        dispatcher.run({ kind: 'start', agent, folder, message: labelled(caller, words) }, context),
      );
      return {
        text: `${delivery.text}\nread_agent_session with waitSeconds waits for the reply.`,
        data: [delivery],
      };
    },
  };
}
