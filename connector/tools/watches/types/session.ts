import * as z from 'zod';
import { count, duration } from '../../../calls/phrases.ts';
import type { SharedSession } from '../../agents/sessions.ts';
import { label } from '../../machine/wording.ts';
import { happenings, seenSchema, type Happening, type Seen } from '../agents/turns.ts';
import type { WatchEvent } from '../record.ts';
import { ARGUMENTS, defineWatchType, fired, recovered, type CheckContext } from '../watch-type.ts';

const WANTED: Readonly<Record<string, readonly Happening['what'][]>> = {
  finishes: ['finishes'],
  fails: ['fails'],
  stalls: ['stalls'],
  waits: ['waits'],
  ends: ['finishes', 'fails', 'stalls'],
};
const VERBS = {
  finishes: 'finish',
  fails: 'fail',
  stalls: 'stall',
  waits: 'wait for the user',
  interrupted: '',
};
/** Sessions that have been still for so long are forgotten. */
const MEMORY_MS = 24 * 3_600_000;
const LONG_TURN_MS = 60_000;

async function sessionsOf(
  id: string | undefined,
  since: number,
  { sessions, guard }: CheckContext,
): Promise<SharedSession[]> {
  if (id !== undefined) return [await sessions.find(id, guard)];
  return (await sessions.list(guard)).sessions.filter(({ lastActivity }) => lastActivity > since - MEMORY_MS);
}

function toEvent({ what, isRecovery, turnMs, text }: Happening, id: string): WatchEvent {
  const isSpaced = what !== 'waits' && turnMs >= LONG_TURN_MS;
  return {
    ...(isRecovery ? recovered(text) : fired(text)),
    pace: isSpaced ? 'spaced' : undefined,
    link: `/sessions/${id}`,
  };
}

export const sessionWatch = defineWatchType({
  name: 'session',
  about: "An agent's turn finishes, fails, stalls or waits for you",
  usage: 'session id, when finishes|fails|stalls|waits',
  example: '--session 3f9a1c07 --when finishes',
  reuses: 'read_agent_session',
  follow: ({ sessions }, nudge) => sessions.follow(nudge),
  input: {
    session: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .optional()
      .describe('Session id or alias. All sessions if left out'),
    when: z.enum(['finishes', 'fails', 'stalls', 'waits', 'ends']).optional().describe('Only when a turn'),
    minutes: ARGUMENTS.minutes.default(15).describe('Minutes of silence until a turn counts as stalled'),
    seconds: z.number().min(0).max(86_400).default(0).describe('Pass over turns of fewer seconds'),
  },
  state: z.object({
    id: z.string().optional(),
    createdAt: z.number(),
    checkedAt: z.number(),
    seen: z.record(z.string(), seenSchema),
  }),
  watcher({ session, when, minutes, seconds }) {
    const wanted = WANTED[when ?? ''] ?? ['finishes', 'fails', 'stalls', 'waits', 'interrupted'];
    return {
      everyMs: 60_000,
      async begin({ sessions, guard }) {
        const one = session === undefined ? undefined : await sessions.find(session, guard);
        const turn = `a turn${seconds > 0 ? ` of ${duration(seconds * 1000)} or more` : ''}`;
        const verbs = wanted
          .map((what) => VERBS[what])
          .filter(Boolean)
          .join(', ');
        return {
          state: { id: one?.id, createdAt: Date.now(), checkedAt: Date.now(), seen: {} },
          watching: `${turn} in ${one ? `session ${one.shortId} ("${label(one.name, 60)}")` : 'any session'} to ${verbs.replace(/, (?!.*, )/, ' or ')}`,
        };
      },
      async check(before, context) {
        const checkedAt = Date.now();
        const since = Math.max(before.createdAt, before.checkedAt - MEMORY_MS / 2);
        const activities = await context.liveness.activities();
        const seen: Record<string, Seen> = {};
        const events: WatchEvent[] = [];
        for (const one of await sessionsOf(before.id, before.checkedAt, context)) {
          // A fork begins as a copy of turns that have been told already.
          const isCopy =
            !before.seen[one.id] && Object.values(before.seen).some(({ at }) => at === one.turn.at);
          const known = {
            before: before.seen[one.id],
            activity: activities.get(one.id),
            since: isCopy ? Math.max(since, one.turn.at) : since,
            minutes,
          };
          const { seen: now, found } = await happenings(one, known, context);
          seen[one.id] = now;
          const telling = found.filter(
            ({ what, turnMs }) => wanted.includes(what) && turnMs >= seconds * 1000,
          );
          events.push(...telling.map((happening) => toEvent(happening, one.id)));
        }
        const open = Object.values(seen).filter(
          ({ openAt, worry }) => openAt !== undefined && worry !== 'fails',
        );
        return {
          state: { ...before, checkedAt, seen },
          status: `${count(open.length, 'turn is', 'turns are')} under way.`,
          events,
          isFiring: open.some(({ worry }) => worry !== undefined && wanted.includes(worry)),
          // No transcript shows that its agent waits, or was killed.
          againMs: open.length === 0 ? undefined : wanted.includes('waits') ? 1000 : 5000,
        };
      },
    };
  },
});
