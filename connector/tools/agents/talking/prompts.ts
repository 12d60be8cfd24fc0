import { relative, resolve } from 'node:path';
import type { Ledger } from '../../../../audit/ledger.ts';
import { isWithin } from '../../../../policy/destructive/workplace.ts';
import type { PathGuard, SharedPath } from '../../../../policy/path-guard.ts';
import { errorMessage, Refusal } from '../../../../policy/refusal.ts';
import type { Caller } from '../../../calls/caller.ts';
import { recordedText } from '../../../calls/recorded-arguments.ts';
import type { Approvals } from '../../../owner/approvals.ts';
import type { Settings } from '../../../state/settings.ts';
import { AGENT_NAMES, type Agent } from '../session.ts';
import type { Prompt } from './driver.ts';

export interface PromptParts {
  settings: Settings;
  approvals: Approvals;
  guard: PathGuard;
  ledger: Ledger;
}

/** Whose turn asks. */
export interface Asker {
  agent: Agent;
  session: string | undefined;
  folder: SharedPath;
  caller: Caller;
}

/** What is written here decides what runs later, without a prompt. */
const STEERS_PROGRAMS = /(?:^|[\\/])\.(?:git|claude|codex|vscode|husky|mcp\.json|envrc)(?:[\\/]|$)/i;

export function asksOnlyDestructive({ settings, guard }: PromptParts, folder: SharedPath): boolean {
  return settings.current.agents.askOnlyDestructive.some((typed) => {
    const project = guard.tryClear(typed);
    return project !== undefined && isWithin(project.real, folder.real);
  });
}

/** Both agents read their own folder unasked, and Codex writes it too. The home folder is the usual case. */
export function folderRisk(parts: PromptParts, folder: SharedPath): string | undefined {
  const holdsDenied = parts.guard.deniedPlaces().some((place) => isWithin(folder.real, place));
  return holdsDenied && !asksOnlyDestructive(parts, folder)
    ? "works in a folder that holds credentials or Homeport's settings, which it can use with no prompt"
    : undefined;
}

/** Why the owner must answer, in a project that asks only for destructive actions. */
async function reasonToAsk(
  action: NonNullable<Prompt['action']>,
  folder: SharedPath,
  guard: PathGuard,
): Promise<string | undefined> {
  const realOf = (path: string): string =>
    guard.clearTarget(path.startsWith('~') ? path : resolve(folder.real, path)).real;
  try {
    action.reads?.forEach(realOf);
    const writes = action.writes?.map(realOf) ?? [];
    if (!writes.every((path) => isWithin(folder.real, path))) return 'It writes outside the project';
    if (writes.some((path) => STEERS_PROGRAMS.test(relative(folder.real, path))))
      return 'It changes settings that can run programs';
  } catch {
    return 'It uses a file that is not shared';
  }
  const { dangerOf } = await import('../../../../policy/destructive/agent-call.ts');
  const danger = dangerOf(action.call, guard.home);
  return danger && `Counted as destructive: ${danger}`;
}

/** Turns an agent's prompt into an approval, and records it as a call is: no record, no yes. */
export async function decide(
  parts: PromptParts,
  { agent, session, folder, caller }: Asker,
  prompt: Prompt,
  { signal, onWait }: { signal: AbortSignal; onWait?: () => void },
): Promise<readonly string[] | Refusal> {
  const { settings, approvals, guard, ledger } = parts;
  const { detail, questions } = prompt;
  const title = `${AGENT_NAMES[agent]} in ${folder.shown}: ${prompt.title}`;
  const record = (outcome: 'ok' | 'refused', why: string): Promise<number> =>
    ledger.append({
      kind: 'gateway',
      caller: caller.id,
      callerName: caller.name,
      action: 'agent_prompt',
      args: { session, title: recordedText(title, 300), detail: recordedText(detail, 2000) },
      outcome,
      detail: recordedText(why, 300),
    });
  try {
    const usual = prompt.reason ?? `The agent ${questions ? 'waits for your answer' : 'asks for permission'}`;
    const { action } = prompt;
    const reason =
      action && asksOnlyDestructive(parts, folder) ? await reasonToAsk(action, folder, guard) : usual;
    let [answers, why]: [readonly string[], string] = [[], 'not destructive (agents.askOnlyDestructive)'];
    if (reason !== undefined) {
      const waitSeconds = questions && settings.current.limits.questionSeconds;
      const connector = { id: caller.id, name: caller.name };
      const request = { connector, tool: 'agent_prompt', title, detail, reason, questions, waitSeconds };
      const { approval, granted } = approvals.ask(request, signal);
      onWait?.();
      [answers, why] = [await granted, `approval ${approval.id}`];
    }
    await record('ok', why);
    signal.throwIfAborted();
    return answers;
  } catch (error) {
    void record('refused', errorMessage(error)).catch(() => undefined);
    return error instanceof Refusal ? error : new Refusal('Homeport could not get the answer of the owner.');
  }
}
