import { createHash } from 'node:crypto';
import { Refusal } from '../../../../policy/refusal.ts';
import { ago, count, number } from '../../../calls/phrases.ts';
import type { Result } from '../../../calls/result.ts';
import type { CallContext, Proposal } from '../../../calls/tool.ts';
import { visible } from '../../../system/terminal-text.ts';
import type { Liveness } from '../liveness/liveness.ts';
import type { Sessions, SharedSession } from '../sessions.ts';
import { isPicture, type Attachment, type Attachments } from './attachments.ts';
import type { Dispatcher } from './dispatcher.ts';
import { HOW_TO_CONFIRM, type Delivery } from './data.ts';
import { harmless, labelled } from './label.ts';
import type { PromptParts } from './prompts.ts';
import { keyOf } from './repeats.ts';

export interface SendingParts extends PromptParts {
  sessions: Sessions;
  liveness: Liveness;
  dispatcher: Dispatcher;
  attachments: Attachments;
}

export interface Sending {
  ids: readonly string[];
  message: string;
  fork?: boolean | undefined;
  confirm?: boolean | undefined;
  files?: readonly Attachment[];
}

/** One recipient, or why it cannot be one. */
type Recipient = { name: string } & (
  | { session: SharedSession; key: string; risk: string | undefined }
  | { refusal: Refusal }
);

const SHORTEST_CACHE_MS = 300_000;

export const nameOf = ({ name, shortId }: SharedSession): string => `"${visible(name)}" (${shortId})`;

async function checkCache(
  session: SharedSession,
  liveness: Liveness,
  { limits }: CallContext,
): Promise<void> {
  const { contextTokens = 0, lastActivity, cacheExpiresAt = lastActivity + SHORTEST_CACHE_MS } = session;
  if (contextTokens < limits.coldContextTokens || cacheExpiresAt > Date.now()) return;
  // One that is working pays for its next request anyway.
  if ((await liveness.activities()).get(session.id)?.state === 'working') return;
  throw new Refusal(
    `Not sent: it holds ${number(contextTokens)} tokens and its cache lapsed ${ago(cacheExpiresAt)}, so all of them would be paid for again.${HOW_TO_CONFIRM}`,
  );
}

function orRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

async function recipientOf(
  typed: string,
  sending: Sending,
  what: unknown,
  parts: SendingParts,
  context: CallContext,
): Promise<Recipient> {
  let name = visible(typed);
  try {
    const session = await parts.sessions.find(typed, context.guard);
    name = nameOf(session);
    const key = keyOf(context.caller, session.id, what);
    if (parts.dispatcher.repeats.has(key)) return { name, session, key, risk: undefined };
    const risk = await parts.dispatcher.examine(session, sending.fork === true);
    if (!sending.confirm) await checkCache(session, parts.liveness, context);
    return { name, session, key, risk };
  } catch (error) {
    return { name, refusal: orRefusal(error) };
  }
}

async function deliver(
  recipient: Recipient,
  sending: Sending,
  parts: SendingParts,
  context: CallContext,
): Promise<Delivery> {
  if ('refusal' in recipient) throw recipient.refusal;
  const { dispatcher, attachments, sessions } = parts;
  const { fork = false, files = [] } = sending;
  return dispatcher.repeats.once(recipient.key, context.caller, async () => {
    // An approval can take minutes, and it covers only the risks that it named.
    const session = await sessions.find(recipient.session.id, context.guard);
    const risk = await dispatcher.examine(session, fork);
    if (risk && risk !== recipient.risk && context.caller.kind !== 'owner')
      throw new Refusal(`Not sent: it now ${risk}. Send it again, and the owner is asked.`);
    const paths = await attachments.store(session.folder, files);
    const words = [sending.message, ...paths.map((path) => `Attached: ${path}`)].join('\n');
    const message = { ...labelled(context.caller, words), images: paths.filter(isPicture) };
    return dispatcher.send(session, message, fork, context).catch((error: unknown) => {
      attachments.remove(paths);
      throw error;
    });
  });
}

function report(recipients: readonly Recipient[], data: readonly Delivery[]): Result {
  const reached = data.filter(({ outcome }) => outcome !== 'refused').length;
  const lines = data.map(({ text }, index) => `${recipients[index]?.name}: ${text}`);
  const head = data.length > 1 ? [`Sent to ${reached} of ${count(data.length, 'session')}.`] : [];
  if (reached === 0) throw new Refusal(data.length > 1 ? [...head, ...lines].join('\n') : data[0]?.text);
  return {
    text: [...head, ...lines, 'read_agent_session with waitSeconds waits for the reply.'].join('\n'),
    data,
  };
}

export async function proposeSending(
  sending: Sending,
  parts: SendingParts,
  context: CallContext,
): Promise<Proposal> {
  const words = harmless(sending.message);
  const files = sending.files?.map(({ bytes }) => createHash('sha256').update(bytes).digest('hex')) ?? [];
  if (words === '' && files.length === 0) throw new Refusal('The message is empty.');
  const what = [words, sending.fork === true, files];
  const found = await Promise.all(
    sending.ids.map((typed) => recipientOf(typed, sending, what, parts, context)),
  );
  // An id and an alias may name one session.
  const recipients = [...new Map(found.map((one) => ['key' in one ? one.key : one.name, one])).values()];
  const named = recipients.flatMap((one) =>
    'session' in one ? [`${one.name} in ${one.session.folder.shown}`] : [],
  );
  const risks = recipients.flatMap((one) => ('risk' in one && one.risk ? [`${one.name} ${one.risk}`] : []));
  const from = context.caller.watch ? ` from the watch ${context.caller.watch.name}` : '';
  return {
    title: `Send a message${from} to ${sending.fork ? 'a fork of ' : ''}${named.join(', ') || sending.ids.join(', ')}`,
    detail: [words, ...files].join('\n'),
    danger: undefined,
    waits: risks.length > 0 && risks.join('; '),
    async run(now) {
      const refused = (error: unknown): Delivery => ({ outcome: 'refused', text: orRefusal(error).message });
      return report(
        recipients,
        await Promise.all(recipients.map((one) => deliver(one, sending, parts, now).catch(refused))),
      );
    },
  };
}
