import { writeSync } from 'node:fs';
import { dangerOf } from '../../policy/destructive/agent-call.ts';
import type { Reply } from '../calls/result.ts';
import { readEndpoint } from '../control/endpoint.ts';
import type { Account } from '../state/state-folder.ts';
import { parseFields, type Fields } from '../tools/agents/transcripts/fields.ts';
import { followDialog } from './claude-process.ts';
import { readEvent, type HookEvent } from './event.ts';
import { standardInput } from './standard-input.ts';
import { HOLD_SECONDS, NOTE_SECONDS } from './time-limits.ts';
import { isTypedByOwner } from './typed-prompt.ts';

interface Question {
  tool: string;
  args: object;
  seconds?: number;
  /** Whether the answer is no longer needed. */
  isOver?: (() => boolean) | undefined;
}

const LOOK_MS = 500;

const isOwnTurn = ({ env }: Account): boolean => env.HOMEPORT_TURN !== undefined;

/** An agent that was killed takes its end of the pipe with it. Both agents skip spaces before the answer. */
function agentHasGone(): boolean {
  try {
    return writeSync(1, ' ') === 0;
  } catch {
    return true;
  }
}

/** Undefined when no gateway runs. Losing it on the way is a refusal. */
async function ask(
  { stateFolder }: Account,
  { from }: HookEvent,
  { tool, args, seconds = HOLD_SECONDS, isOver }: Question,
): Promise<Reply | undefined> {
  const left = new AbortController();
  const timer = setInterval(() => (agentHasGone() || isOver?.()) && left.abort(), LOOK_MS);
  const deadline = setTimeout(() => left.abort(), seconds * 1000);
  try {
    const { callGateway } = await import('../control/client.ts');
    return await callGateway(stateFolder, tool, args, { from, signal: left.signal });
  } catch {
    return { isError: true, text: 'Homeport was lost before the owner answered, so nothing was done.' };
  } finally {
    clearInterval(timer);
    clearTimeout(deadline);
  }
}

function dangerIn({ tool, input, from }: HookEvent, { home }: Account): string | undefined {
  try {
    return dangerOf({ tool, input, cwd: from.cwd }, home);
  } catch {
    // A hook that crashes lets the command run.
    return 'could not be checked';
  }
}

async function beforeCall(account: Account, event: HookEvent): Promise<Fields | undefined> {
  const { tool, input, from } = event;
  const danger = dangerIn(event, account);
  if (danger === undefined) return undefined;
  // The turn makes an approval of Claude's prompt. Codex would take `ask` for a yes.
  if (isOwnTurn(account) && from.agent === 'claude')
    return { permissionDecision: 'ask', permissionDecisionReason: `Homeport: it ${danger}` };
  const args = { tool, input, cwd: from.cwd ?? '', danger };
  const reply = await ask(account, event, { tool: 'hold_agent_call', args });
  // After a yes the agent's own rules still apply, so there is nothing to say.
  if (!reply?.isError) return undefined;
  return {
    permissionDecision: 'deny',
    permissionDecisionReason: `Homeport held this for the owner, because it ${danger}. ${reply.text} Do not get the same effect in another way.`,
  };
}

/** With no answer from the owner, the prompt stays in the terminal. */
async function atPrompt(account: Account, event: HookEvent): Promise<Fields | undefined> {
  const { tool, input, from } = event;
  const isOver = from.agent === 'claude' ? followDialog(account) : undefined;
  const dialog = isOwnTurn(account) ? 'approval' : isOver && !event.bySubagent ? 'beside' : 'after';
  const args = { tool, input, cwd: from.cwd ?? '', dialog };
  const reply = await ask(account, event, { tool: 'relay_agent_prompt', args, isOver });
  const { behavior, updatedInput } = reply?.meta ?? {};
  if (behavior === 'deny') return { decision: { behavior, message: reply?.text } };
  // Only Claude Code takes an input back.
  return behavior === 'allow'
    ? { decision: from.agent === 'codex' ? { behavior } : { behavior, updatedInput } }
    : undefined;
}

async function opinion(account: Account, event: HookEvent): Promise<Fields | undefined> {
  if (!readEndpoint(account.stateFolder)) return undefined;
  if (event.name === 'PreToolUse') return beforeCall(account, event);
  if (event.name === 'PermissionRequest') return atPrompt(account, event);
  if (event.name === 'UserPromptSubmit' && !isOwnTurn(account) && isTypedByOwner(event, account))
    await ask(account, event, { tool: 'note_typed_prompt', args: {}, seconds: NOTE_SECONDS });
  return undefined;
}

/** Answers the one event on standard input. No output means no opinion. */
export async function runHook(account: Account): Promise<void> {
  const given = parseFields(await standardInput());
  if (!given) {
    console.error("homeport hook takes an agent's event as JSON on standard input.");
    process.exitCode = 1;
    return;
  }
  const event = readEvent(given);
  const output = await opinion(account, event);
  if (output) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: event.name, ...output } }));
}
