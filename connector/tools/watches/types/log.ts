import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { duration, size } from '../../../calls/phrases.ts';
import { digest } from '../../../state/secrets.ts';
import { label } from '../../machine/wording.ts';
import {
  beginFollowing,
  follow,
  followedGlance,
  followedSchema,
  shownLog,
  type Followed,
} from '../logs/follow.ts';
import type { Match } from '../logs/matches.ts';
import type { WatchEvent } from '../record.ts';
import {
  ARGUMENTS,
  condition,
  defineWatchType,
  fired,
  silenceLeftMs,
  type CheckContext,
} from '../watch-type.ts';

const stateSchema = z.object({
  log: followedSchema,
  isQuiet: z.boolean(),
  /** Digests of the kinds of line that matched lately, and of the very line that was last reported. */
  shapes: z.array(z.string()),
  last: z.string(),
  /** Of a last line that nothing ends yet: the log's size when it was looked at, and whether it is to be passed over. */
  half: z.object({ size: z.number(), isTold: z.boolean() }).optional(),
});
type State = z.output<typeof stateSchema>;

/** A line that has stood unended for so long is taken as it is. */
const HALF_LINE_MS = 3000;
const SHAPES_KEPT = 40;
const SHOWN = 3;

const brief = (text: string): string => digest(text).slice(0, 8);

function report(name: string, matches: readonly Match[], before: State): [WatchEvent[], Partial<State>] {
  const isNew = ({ shape }: Match): boolean => !before.shapes.includes(brief(shape));
  const ordered = matches.toSorted((a, b) => Number(isNew(b)) - Number(isNew(a)));
  const [first] = ordered;
  if (!first) return [[], {}];
  const lines = ordered.slice(0, SHOWN).map(({ line }) => line);
  const times = matches.reduce((sum, match) => sum + match.times, 0);
  const last = brief(lines.join());
  // A line that comes singly with another number, such as the end of an epoch, is no mere repeat.
  const pace = isNew(first) ? 'new' : last === before.last || first.times > 1 ? 'repeat' : undefined;
  const shapes = [...new Set([...matches.map(({ shape }) => brief(shape)), ...before.shapes])].slice(
    0,
    SHAPES_KEPT,
  );
  const event = fired(`${name}: ${lines.join('\n')}`);
  return [[{ ...event, pace, times }], { shapes, last }];
}

async function readNew(
  before: State,
  { pattern, encoding }: { pattern?: string | undefined; encoding?: string | undefined },
  { guard, scanner }: CheckContext,
): Promise<{ state: State; events: WatchEvent[]; againMs: number }> {
  let { half } = before;
  let matches: Match[] = [];
  let againMs = Infinity;
  const { followed, isBehind, turn } = await follow(before.log, guard, async (file, from, isLast) => {
    if (pattern === undefined) return { offset: file.size, isBehind: false };
    if (half?.size === file.size) return { offset: from, isBehind: false };
    const hasStood = file.size === before.log.position?.size && from === before.log.position.offset;
    const waitMs = HALF_LINE_MS - Math.abs(Date.now() - file.modifiedMs);
    const stretch = { file, encoding, from, toEnd: isLast, skipsFirst: half?.isTold === true };
    let found = await scanner.ask('log', { stretch, pattern });
    if (found.offset > from) half = undefined;
    else if (hasStood && waitMs <= 0 && !isLast) {
      found = await scanner.ask('log', { stretch: { ...stretch, toEnd: true }, pattern });
      half = { size: file.size, isTold: stretch.skipsFirst || found.matches.length > 0 };
    }
    if (found.offset < file.size && half?.size !== file.size) againMs = Math.max(0, waitMs);
    matches = found.matches;
    return found;
  });
  const name = shownLog(followed, guard);
  const [events, seen] = report(name, matches, before);
  if (turn === 'compressed' && pattern !== undefined) {
    const text = `${name} was rotated and compressed before its last lines were read, so a match may have been missed.`;
    events.push({ kind: 'broken', text });
  }
  const state = { ...before, ...seen, log: followed, half: turn || !followed.position ? undefined : half };
  return { state, events, againMs: isBehind ? 0 : againMs };
}

/** A last line that stands unended when the watch begins is news only if what is added makes it match. */
async function standingLine(
  { position }: Followed,
  { pattern, encoding }: { pattern: string; encoding: string | undefined },
  { guard, scanner }: CheckContext,
): Promise<State['half']> {
  if (!position || position.offset === position.size) return undefined;
  const { real, size: end, offset: from } = position;
  const { matches } = await guard.clear(real).read((file) =>
    scanner.ask('log', {
      pattern,
      stretch: { file: { ...file, size: end }, encoding, from, toEnd: true, skipsFirst: false },
    }),
  );
  return { size: end, isTold: matches.length > 0 };
}

export const logWatch = defineWatchType({
  name: 'log',
  about: 'A new line matches a pattern, or the log goes quiet',
  usage: 'path, pattern and/or quiet minutes',
  example: "--path app.log --pattern 'ERROR|FATAL'",
  reuses: 'tail_file',
  input: {
    path: ARGUMENTS.path.describe('Log file'),
    pattern: ARGUMENTS.pattern.optional().describe('Regular expression for a new line'),
    minutes: ARGUMENTS.minutes.optional().describe('Minutes of silence until it is quiet'),
    encoding: z.string().max(40).optional().describe('Encoding, if not UTF-8 and not marked'),
  },
  state: stateSchema,
  watcher: ({ path, pattern, minutes, encoding }) => ({
    everyMs: 60_000,
    glance: ({ log }) => followedGlance(log),
    async begin(context) {
      const { guard, scanner } = context;
      if (pattern === undefined && minutes === undefined)
        throw new Refusal('A log watch needs a pattern, or the minutes of silence after which it fires.');
      if (pattern !== undefined) await scanner.ask('text', { text: '', pattern });
      const log = await beginFollowing(path, guard, encoding);
      const awaited = [
        pattern !== undefined && `a line that matches /${label(pattern)}/`,
        minutes !== undefined && `${duration(minutes * 60_000)} of silence`,
      ];
      const half =
        pattern === undefined ? undefined : await standingLine(log, { pattern, encoding }, context);
      const state = { log, isQuiet: false, shapes: [], last: '', half };
      return { state, watching: `${awaited.filter(Boolean).join(' or ')} in ${shownLog(log, guard)}` };
    },
    async check(before, context) {
      const { state, events, againMs } = await readNew(before, { pattern, encoding }, context);
      const { log } = state;
      const name = shownLog(log, context.guard);
      const leftMs = minutes === undefined ? Infinity : silenceLeftMs(log.writtenAt, minutes, context);
      const isQuiet = before.isQuiet ? log.writtenAt === before.log.writtenAt : leftMs <= 0 && againMs > 0;
      const words = isQuiet
        ? `${name} has been quiet for ${duration(Date.now() - log.writtenAt)}.`
        : `${name} is being written again.`;
      const quiet = condition(before.isQuiet, isQuiet, words);
      const usual =
        log.position && log.missingSince === undefined
          ? `${name} holds ${size(log.position.size)}.`
          : `${name} does not exist at present.`;
      return {
        state: { ...state, isQuiet },
        status: isQuiet ? words : usual,
        events: [...(quiet.events ?? []), ...events],
        isFiring: isQuiet,
        againMs: Math.min(againMs, isQuiet ? Infinity : leftMs),
      };
    },
  }),
});
