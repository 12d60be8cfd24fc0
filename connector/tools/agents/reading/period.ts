import { Refusal } from '../../../../policy/refusal.ts';
import { visible } from '../../../system/terminal-text.ts';

/** Whole days of this PC's time zone. */
export interface Period {
  since: number;
  until: number;
  /** As it reads after a verb. */
  words: string;
}

const DAYS: Readonly<Record<string, number>> = { today: 1, day: 1, week: 7, month: 30, year: 365 };

function calendar(typed: string): Omit<Period, 'words'> | undefined {
  const [, year, month, day] = /^(\d{4})-(\d\d?)(?:-(\d\d?))?$/.exec(typed)?.map(Number) ?? [];
  if (!year || !month) return undefined;
  const since = new Date(year, month - 1, day || 1);
  if (since.getMonth() !== month - 1 || day === 0) return undefined;
  const until = day ? new Date(year, month - 1, day + 1) : new Date(year, month, 1);
  return { since: since.getTime(), until: until.getTime() };
}

export function periodOf(given: string, now = new Date()): Period {
  const typed = given.trim().toLowerCase();
  const midnight = (back: number): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - back).getTime();
  if (typed === 'all') return { since: -Infinity, until: Infinity, words: 'in all' };
  if (typed === 'yesterday') return { since: midnight(1), until: midnight(0), words: typed };
  const days = Object.hasOwn(DAYS, typed) ? DAYS[typed] : Number(/^(\d{1,4}) ?d(?:ays?)?$/.exec(typed)?.[1]);
  if (days)
    return {
      since: midnight(days - 1),
      until: Infinity,
      words: days === 1 ? 'today' : `in the last ${days} days`,
    };

  const ends = typed.split(/\s*\.\.\s*/);
  const [first, last] = [calendar(ends[0] ?? ''), calendar(ends.at(-1) ?? '')];
  if (first && last && first.since < last.until && ends.length <= 2) {
    const words = ends.length === 2 ? `from ${ends.join(' to ')}` : `in ${typed}`;
    return { since: first.since, until: last.until, words };
  }
  throw new Refusal(
    `"${visible(given)}" is not a period. Give today, yesterday, week, month, all, 14d, 2027-01, 2027-01-31 or 2027-01-01..2027-01-15.`,
  );
}
