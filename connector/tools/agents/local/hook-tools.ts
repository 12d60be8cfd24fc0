import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { byLength } from '../../../calls/recorded-arguments.ts';
import { text, type Result } from '../../../calls/result.ts';
import { defineTool, type CallContext, type Tool } from '../../../calls/tool.ts';
import { Rejection, type Approvals } from '../../../owner/approvals.ts';
import type { Presence } from '../../../owner/presence.ts';
import { withAnswers } from '../talking/claude-requests.ts';
import { callKey, callRequest, type HookedCall } from './call-request.ts';

interface HookParts {
  approvals: Approvals;
  presence: Presence;
}

/** An agent's own prompt follows the hook's answer at once. */
const FOLLOWS_MS = 30_000;
const LOOK_AGAIN_MS = 2000;

const CALL = { tool: z.string().max(1000), input: z.record(z.string(), z.unknown()), cwd: z.string() };
const command = z.object({ command: z.string() });
/** Any other input may be a whole file. */
const recordedAs = { input: (value: unknown): unknown => command.safeParse(value).data ?? byLength(value) };

/** Calls that the owner has just approved, so that the agent's own prompt does not ask a second time. */
class JustApproved {
  readonly #times = new Map<string, number>();

  add(key: string): void {
    for (const [old, time] of this.#times) if (Date.now() - time > FOLLOWS_MS) this.#times.delete(old);
    this.#times.set(key, Date.now());
  }

  take(key: string): boolean {
    const time = this.#times.get(key) ?? 0;
    return this.#times.delete(key) && Date.now() - time <= FOLLOWS_MS;
  }
}

async function untilOwnerIs(atPc: boolean, presence: Presence, signal: AbortSignal): Promise<void> {
  while ((await presence.recent()) !== atPc) await sleep(LOOK_AGAIN_MS, undefined, { signal });
}

/** The hook reads `meta`, which is not redacted: an answer must reach the agent as the owner wrote it. */
async function relay(
  { approvals, presence }: HookParts,
  call: HookedCall,
  hidesDialog: boolean,
  { caller, signal, limits }: CallContext,
): Promise<Result> {
  const asked = callRequest(call);
  const over = new AbortController();
  const ended = AbortSignal.any([signal, over.signal]);
  const { approval, granted } = approvals.ask(
    {
      ...asked,
      connector: { id: caller.id, name: caller.name },
      reason: asked.questions ? 'The agent waits for your answer' : 'The agent asks for permission',
      waitSeconds: asked.questions && limits.questionSeconds,
    },
    ended,
  );
  if (hidesDialog) {
    untilOwnerIs(true, presence, ended).then(
      () => over.abort(new Refusal('The owner is back, and is asked in the terminal.')),
      () => undefined,
    );
  }
  try {
    const answers = await granted;
    return {
      text: 'The owner approved it.',
      meta: { behavior: 'allow', updatedInput: withAnswers(call.input, answers) },
    };
  } catch (error) {
    if (error instanceof Rejection) return { text: error.message, meta: { behavior: 'deny' } };
    // Prompts that were answered in the terminal must not use up the hour's approvals.
    if (ended.aborted) approvals.excuse(approval);
    throw error;
  } finally {
    over.abort();
  }
}

/** What `homeport hook` calls. No model is offered these. */
export function hookTools(parts: HookParts): Tool[] {
  const { approvals, presence } = parts;
  const approved = new JustApproved();
  return [
    defineTool({
      name: 'hold_agent_call',
      scope: 'agent',
      cardsOnly: true,
      effect: 'acts',
      description: "Holds an agent's destructive call while the owner is away. A refusal stops the call.",
      input: { ...CALL, danger: z.string() },
      recordedAs,
      async run({ danger, ...call }, { caller, signal }) {
        if (await presence.recent()) return text('The owner is at the PC.');
        const connector = { id: caller.id, name: caller.name };
        await approvals.ask(
          { ...callRequest(call), connector, reason: `Counted as destructive: ${danger}` },
          signal,
        ).granted;
        approved.add(callKey(caller.id, call));
        return text('The owner approved it.');
      },
    }),
    defineTool({
      name: 'relay_agent_prompt',
      scope: 'agent',
      cardsOnly: true,
      effect: 'acts',
      description: "Puts an agent's permission prompt or question to the owner, if they are away.",
      // The agent's own dialog shows `beside` the hook or `after` it. In Homeport's own turn it is an approval.
      input: { ...CALL, dialog: z.enum(['beside', 'after', 'approval']) },
      recordedAs,
      async run({ dialog, ...call }, context) {
        if (approved.take(callKey(context.caller.id, call)))
          return {
            text: 'The owner has just approved it.',
            meta: { behavior: 'allow', updatedInput: call.input },
          };
        if (dialog === 'approval') return text('The turn asks the owner by itself.');
        // Nothing is held up by this wait, and the owner may walk off without seeing the dialog.
        if (dialog === 'beside') await untilOwnerIs(false, presence, context.signal);
        else if (await presence.recent()) return text('The owner is at the PC.');
        return relay(parts, call, dialog === 'after', context);
      },
    }),
    defineTool({
      name: 'note_typed_prompt',
      scope: 'agent',
      cardsOnly: true,
      effect: 'reads',
      tallied: true,
      description: 'Notes that the owner has just typed a prompt.',
      input: {},
      run() {
        presence.noteTypedPrompt();
        return text('Noted.');
      },
    }),
  ];
}
