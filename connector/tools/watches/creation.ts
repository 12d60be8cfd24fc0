import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { Refusal } from '../../../policy/refusal.ts';
import type { Caller } from '../../calls/caller.ts';
import { text, type Result } from '../../calls/result.ts';
import type { CallContext, Proposal } from '../../calls/tool.ts';
import { randomText } from '../../state/secrets.ts';
import type { Sessions } from '../agents/sessions.ts';
import type { Contexts } from './contexts.ts';
import { UNDAMPED } from './damping.ts';
import { viewOf } from './listing.ts';
import type { WatchRecord } from './record.ts';
import type { WatchRights } from './rights.ts';
import type { COMMON, WatchType } from './watch-type.ts';
import { afterStep, toWatch, type Watch } from './watch.ts';
import type { Watches } from './watches.ts';

export interface CreationParts {
  sessions: Sessions;
  watches: Watches;
  contexts: Contexts;
  rights: WatchRights;
  gatewayRuns: boolean;
}

type Plan = Pick<WatchRecord, 'type' | 'args' | 'name' | 'message' | 'once' | 'wake' | 'creator'>;

const planOf = ({ type, args, name, message, once, wake, creator }: Plan): unknown =>
  JSON.parse(JSON.stringify({ type, args, name, message, once, wake, creator: creator.id }));

function answer({ record }: Watch, isNew: boolean, gatewayRuns: boolean): Result {
  const view = viewOf(record, false);
  const hears = record.wake
    ? `Its events notify the user and wake session ${record.wake}.`
    : 'Its events notify the user.';
  const lines = record.endedAt
    ? ['It has happened already, so the user was notified and nothing is left to watch.', view.latest?.text]
    : [
        `Watch ${record.id} ${isNew ? 'waits' : 'already waits'} for ${view.watching}. ${hears}`,
        `${record.isFiring ? 'It is firing now' : 'Now'}: ${view.status}`,
        !gatewayRuns && 'The gateway is not running, so nothing is checked until: homeport start',
      ];
  return { ...text(...lines), data: view };
}

async function sessionToWake(
  sessions: Sessions,
  typed: string,
  { caller, guard }: CallContext,
): Promise<string> {
  if (caller.kind !== 'agent') {
    if (typed === 'self') throw new Refusal('Only a coding agent can wake itself. Give the id of a session.');
    return (await sessions.find(typed, guard)).id;
  }
  if (caller.session === undefined)
    throw new Refusal('Your session is not known, so it cannot be woken. Leave out wake.');
  const { id } = await sessions.find(typed === 'self' ? caller.session : typed, guard);
  if (id !== caller.session) throw new Refusal('An agent can wake only itself. Pass wake: "self".');
  return id;
}

const needsApproval = (caller: Caller, staysOnPc: boolean): boolean =>
  caller.kind === 'connector' || !staysOnPc;

/** The first check is part of the creation, so a watch that could never run is refused with the cause. */
export async function proposeWatch(
  parts: CreationParts,
  type: WatchType,
  given: z.output<z.ZodObject<typeof COMMON>> & Readonly<Record<string, unknown>>,
  context: CallContext,
): Promise<Proposal> {
  const { watches, contexts, rights, gatewayRuns } = parts;
  const { once = false, wake: typed, message, name, ...own } = given;
  const args = 'name' in type.input ? { ...own, name } : own;
  const watcher = type.bind(args);
  const { kind, id, name: creatorName, session } = context.caller;
  const claim = { creator: { kind, id, name: creatorName, session }, type, wakes: typed !== undefined };
  rights.check(claim);
  const wake = typed === undefined ? undefined : await sessionToWake(parts.sessions, typed, context);
  const plan = { type: type.name, args, name, message, once, wake, creator: claim.creator };
  // Hosts repeat a call whose answer was lost.
  const twin = (): Watch | undefined =>
    watches
      .of(context.caller)
      .find(({ record }) => record.type === type.name && isDeepStrictEqual(planOf(record), planOf(plan)));
  const approval = twin() ? undefined : watcher.approval;
  if (!twin()) watches.checkRoom(context.caller);
  const wakes = wake ? `\nIts events wake session ${wake}.` : '';
  return {
    title: approval?.title ?? `Create a ${type.name} watch`,
    detail: approval ? approval.detail + wakes : JSON.stringify(plan),
    danger: undefined,
    waits: approval !== undefined && needsApproval(context.caller, approval.staysOnPc) && approval.reason,
    async run({ signal }) {
      const existing = twin();
      if (existing) return answer(existing, false, gatewayRuns);
      if (watcher.approval && !approval) throw new Refusal('The same watch was removed just now. Try again.');
      rights.check(claim);
      const { state, watching } = await watcher.begin(contexts.for(claim, signal));
      const step = await watcher.check(state, contexts.for(claim, signal));
      signal.throwIfAborted();
      rights.check(claim);
      const fresh = { status: '', isFiring: false, damping: UNDAMPED, createdAt: Date.now() };
      const watch = toWatch({ ...plan, ...fresh, id: randomText(8), watching, state }, type, watcher);
      // News can come between the first check and the moment when its source is followed.
      watch.dueAt = type.follow ? 0 : Date.now() + Math.min(watcher.everyMs, step.againMs ?? Infinity);
      watches.add(watch, afterStep(watch.record, step));
      return answer(watch, true, gatewayRuns);
    },
  };
}
