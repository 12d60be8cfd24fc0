import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { defineTool, type Tool } from '../../../calls/tool.ts';
import { decoded } from './attachments.ts';
import { ATTACHMENT_LIMITS } from './data.ts';
import { nameOf, proposeSending, type SendingParts } from './sending.ts';
import { proposeStart } from './starting.ts';

const MOST_CHARACTERS = 32_000;
const MOST_SESSIONS = 20;

// Refinements, because they cost nothing in tools/list.
const message = z
  .string()
  .refine((text) => text.length <= MOST_CHARACTERS, 'can be at most 32,000 characters');
const id = z.string().refine((text) => text.trim() !== '' && text.length <= 200, 'must be an id or an alias');
const ids = z.array(id).refine(({ length }) => length > 0 && length <= MOST_SESSIONS, 'must be 1 to 20 ids');
const options = { fork: z.boolean().optional(), confirm: z.boolean().optional() };

export function talkingTools(parts: SendingParts): Tool[] {
  const { sessions, dispatcher } = parts;
  return [
    defineTool({
      name: 'send_agent_message',
      scope: 'pc.agents',
      effect: 'acts',
      openWorld: true,
      description:
        'Messages sessions, open or closed, without waiting for the reply. fork goes on in a copy.',
      input: { id: z.union([id, ids]), message, ...options },
      propose: ({ id: given, ...rest }, context) =>
        proposeSending({ ids: [given].flat(), ...rest }, parts, context),
    }),
    defineTool({
      name: 'start_agent_session',
      scope: 'pc.agents',
      effect: 'acts',
      openWorld: true,
      description:
        'Starts Claude Code or Codex on a task in a folder. Its permission prompts go to the owner.',
      input: { agent: z.enum(['claude', 'codex']), cwd: z.string(), message },
      propose: (args, context) => proposeStart(args, parts, context),
    }),
    defineTool({
      name: 'interrupt_agent_session',
      scope: 'pc.agents',
      effect: 'stops',
      description: "Stops a session's current turn and drops its queued messages.",
      input: { id },
      async run({ id: typed }, context) {
        const known = await sessions.tryFind(typed, context.guard);
        const unwritten = known ? undefined : await dispatcher.interruptOwn(typed);
        if (unwritten) return { text: unwritten.text, data: unwritten };
        const session = known ?? (await sessions.find(typed, context.guard));
        const data = await dispatcher.interrupt(session, context);
        return { text: `${nameOf(session)}: ${data.text}`, data };
      },
    }),
    defineTool({
      name: 'reply_to_agent_session',
      scope: 'owner',
      effect: 'acts',
      description: "The owner's message to a session, with photos or documents.",
      input: {
        id,
        message,
        ...options,
        attachments: z
          .array(z.strictObject({ name: z.string().max(255), base64: z.string() }))
          .max(ATTACHMENT_LIMITS.files)
          .default([]),
      },
      recordedByLength: ['attachments'],
      propose: ({ id: one, attachments, ...rest }, context) =>
        proposeSending({ ids: [one], files: decoded(attachments), ...rest }, parts, context),
    }),
    defineTool({
      name: 'wake_own_session',
      scope: 'agent',
      effect: 'acts',
      cardsOnly: true,
      description: "Takes the event of an agent's watch to that agent's own session.",
      input: { id, message },
      async propose({ id: one, message: text }, context) {
        const { caller, guard } = context;
        const session = caller.watch && (await sessions.find(one, guard));
        if (!session || session.id !== caller.session)
          throw new Refusal('An agent can wake only its own session, and only by a watch.');
        return proposeSending({ ids: [session.id], message: text }, parts, context);
      },
    }),
  ];
}
