import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { PathGuard, SharedPath } from '../../../../policy/path-guard.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import type { CallContext, Proposal } from '../../../calls/tool.ts';
import { AGENT_NAMES, type Agent } from '../session.ts';
import { harmless, labelled } from './label.ts';
import { keyOf } from './repeats.ts';
import type { SendingParts } from './sending.ts';

/** Files by which a folder can have an agent run programs, with no prompt. */
const SETTINGS: Readonly<Record<Agent, readonly string[]>> = {
  claude: [
    '.claude/settings.json',
    '.claude/settings.local.json',
    '.claude/agents',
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

export async function proposeStart(
  { agent, cwd, message }: { agent: Agent; cwd: string; message: string },
  { sessions, dispatcher }: SendingParts,
  { guard, caller }: CallContext,
): Promise<Proposal> {
  const words = harmless(message);
  if (words === '') throw new Refusal('The message is empty.');
  const folder: SharedPath = guard.clear(sessions.folderOf(cwd));
  if (!folder.isFolder) throw new Refusal(`${folder.shown} is not a folder.`);
  // Without a terminal, an agent does not ask whether a folder is trusted.
  const settings = settingsFile(agent, folder.real, guard);
  const isNew =
    settings !== undefined &&
    !(await sessions.list(guard)).sessions.some(
      (one) => one.agent === agent && one.folder.real === folder.real,
    );
  return {
    title: `Start ${AGENT_NAMES[agent]} in ${folder.shown}`,
    detail: words,
    danger: undefined,
    waits:
      isNew &&
      `It has never run in this folder, and would load ${guard.show(settings)}, which can run programs`,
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
