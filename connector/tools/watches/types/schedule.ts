import type { Cron } from 'croner';
import * as z from 'zod';
import { errorMessage, Refusal } from '../../../../policy/refusal.ts';
import { duration } from '../../../calls/phrases.ts';
import { label } from '../../machine/wording.ts';
import { defineWatchType, fired } from '../watch-type.ts';

/** As in cron, a clock that is set back by less repeats no time, and one set back by more was wrong. */
const CORRECTION_MS = 3 * 3_600_000;
const LATE_MS = 120_000;
const SHORTEST_GAP_MS = 60_000;

const shownTime = (time: number, timeZone: string): string =>
  new Date(time).toLocaleString('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });

async function parse(line: string, timezone: string): Promise<Cron> {
  const { Cron } = await import('croner');
  try {
    return new Cron(line, { timezone, mode: '5-or-6-parts', sloppyRanges: true });
  } catch (error) {
    const cause = errorMessage(error)
      .replace(/^Cron\w*: /, '')
      .replace(/\.$/, '');
    throw new Refusal(
      `"${label(line)}" is not a cron line: ${cause}. Write minute, hour, day, month and weekday, as in: 0 9 * * 1-5`,
    );
  }
}

export const scheduleWatch = defineWatchType({
  name: 'schedule',
  about: 'A cron time arrives',
  usage: 'cron, message',
  example: "--cron '0 9 * * 1-5' --message 'Check the nightly run'",
  isClock: true,
  input: { cron: z.string().trim().min(1).max(200).describe('Cron line, such as 0 9 * * 1-5') },
  state: z.object({ after: z.number(), next: z.number(), timeZone: z.string() }),
  watcher: ({ cron }) => ({
    everyMs: 60_000,
    async begin(context) {
      const after = Date.now();
      const next = (await parse(cron, context.timeZone())).nextRun(new Date(after))?.getTime();
      if (next === undefined) throw new Refusal(`"${label(cron)}" names a time that never comes.`);
      return { state: { after, next, timeZone: '' }, watching: `the times of "${label(cron)}"` };
    },
    async check(before, context) {
      const timeZone = context.timeZone();
      const now = Date.now();
      const following = async (time: number): Promise<number | undefined> =>
        (await parse(cron, timeZone)).nextRun(new Date(time))?.getTime();
      // Working out a time is slow, so it is done only when one has passed or the zone has changed.
      const after = before.after - now > CORRECTION_MS ? now : before.after;
      const isKnown = timeZone === before.timeZone && after === before.after;
      const due = isKnown ? before.next : ((await following(after)) ?? before.next);
      const next = now < due ? due : await following(now);
      const step = {
        state: { after: Math.max(now, after), next: next ?? due, timeZone },
        status: next ? `Next at ${shownTime(next, timeZone)} (${timeZone}).` : 'No time is left.',
        againMs: next && next - now,
        isOver: next === undefined,
      };
      if (now < due) return step;
      const time = shownTime(due, timeZone);
      const text =
        now - due < LATE_MS
          ? `It is ${time}.`
          : `It was due at ${time}, ${duration(now - due)} ago, when the watch was not running. Any later times are skipped.`;
      const isSpaced = (next ?? Infinity) - due >= SHORTEST_GAP_MS;
      return { ...step, events: [{ ...fired(text), pace: isSpaced ? 'spaced' : undefined }] };
    },
  }),
});
