import * as z from 'zod';
import { duration } from '../../../calls/phrases.ts';
import { AGENT_NAMES, type Activity } from '../../agents/session.ts';
import type { SharedSession } from '../../agents/sessions.ts';
import { label } from '../../machine/wording.ts';
import { silenceLeftMs, type CheckContext } from '../watch-type.ts';

/** What was last seen of a session's turns. */
export const seenSchema = z.object({
  /** When its latest turn began or ended. */
  at: z.number(),
  /** How many turns had ended. */
  ended: z.number(),
  isRunning: z.boolean(),
  /** When a process was last seen to have the running turn open. */
  openAt: z.number().optional(),
  worry: z.enum(['stalls', 'waits', 'fails']).optional(),
});

export type Seen = z.output<typeof seenSchema>;

export interface Happening {
  what: 'finishes' | 'fails' | 'stalls' | 'waits' | 'interrupted';
  /** It is over: the turn goes on. */
  isRecovery?: boolean;
  turnMs: number;
  text: string;
}

/** A process ends a moment before its last lines are read. */
const GONE_MS = 3000;
const ENTRIES = 300;

const title = ({ agent, name, folder }: SharedSession): string =>
  `${AGENT_NAMES[agent]} "${label(name, 60)}" in ${label(folder.shown)}`;

async function ending(
  session: SharedSession,
  before: Seen | undefined,
  { sessions, caller }: CheckContext,
): Promise<Happening> {
  const { turn } = session;
  const { entries } = await sessions.page(session.id, { limit: ENTRIES });
  // With the next turn under way already, the one before it ended where that began.
  const own = entries.filter(({ time }) => turn.state !== 'running' || time < turn.at);
  const prompt = own.findLast(({ role }) => role === 'user' || role === 'peer') ?? own[0];
  const isSameTurn = before?.isRunning === true && turn.ended === before.ended + 1;
  const turnMs = turn.at - (isSameTurn ? before.at : (prompt?.time ?? turn.at));
  const after = `after ${duration(turnMs)}`;
  if (turn.state === 'interrupted')
    return { what: 'interrupted', turnMs, text: `${title(session)} was interrupted ${after}.` };
  if (turn.state === 'failed')
    return {
      what: 'fails',
      turnMs,
      text: `${title(session)} failed ${after}. ${label(turn.error ?? '', 300)}`.trim(),
    };
  const words = own.findLast(
    ({ role, number }) => role === 'assistant' && number >= (prompt?.number ?? 0),
  )?.text;
  // A local agent may list the other sessions, but not read them.
  const said =
    words && (caller.kind !== 'agent' || caller.session === session.id)
      ? `\n${label(words.replace(/\s+/g, ' '), 400)}`
      : '';
  return { what: 'finishes', turnMs, text: `${title(session)} finished ${after}.${said}` };
}

/** What has happened in a session since it was last seen. For one never seen, what has since the time `since`. */
export async function happenings(
  session: SharedSession,
  {
    before,
    activity,
    since,
    minutes,
  }: { before?: Seen; activity?: Activity; since: number; minutes: number },
  context: CheckContext,
): Promise<{ seen: Seen; found: Happening[] }> {
  const { turn, lastActivity } = session;
  const now = Date.now();
  const isRunning = turn.state === 'running';
  const hasEnded = before ? turn.ended > before.ended : !isRunning && turn.ended > 0 && turn.at > since;
  const found = hasEnded ? [await ending(session, before, context)] : [];
  const seen: Seen = { at: turn.at, ended: turn.ended, isRunning };
  const same = isRunning && before?.isRunning && !hasEnded ? before : undefined;
  // A turn that was cut off long before the watch began is no news.
  if (!isRunning || (!activity && same?.openAt === undefined && lastActivity < since)) return { seen, found };

  seen.openAt = activity ? now : same?.openAt;
  const isSilent = silenceLeftMs(Math.max(lastActivity, since), minutes, context) <= 0;
  const staysSilent = same?.worry === 'stalls' && now - lastActivity >= minutes * 60_000;
  if (activity?.state === 'waiting') seen.worry = 'waits';
  else if (now - (seen.openAt ?? now) >= GONE_MS) seen.worry = 'fails';
  else if (activity?.state !== 'idle' && (isSilent || staysSilent)) seen.worry = 'stalls';
  const turnMs = now - turn.at;
  const words = {
    waits: `waits for ${label(activity?.waitingFor ?? 'you', 200)}`,
    fails: `was closed or killed in the middle of a turn, after ${duration(turnMs)}`,
    stalls: `may have stalled: its turn has shown nothing for ${duration(now - lastActivity)}`,
  };
  if (seen.worry === same?.worry) return { seen, found };
  if (seen.worry) found.push({ what: seen.worry, turnMs, text: `${title(session)} ${words[seen.worry]}.` });
  else if (same?.worry)
    found.push({ what: same.worry, isRecovery: true, turnMs, text: `${title(session)} is at work again.` });
  return { seen, found };
}
