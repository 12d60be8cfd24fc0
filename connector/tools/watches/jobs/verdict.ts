import * as z from 'zod';
import { describeRun } from '../../training/describe-run.ts';
import type { Run } from '../../training/read-run.ts';
import { PROFILES, type ProfileName } from './profiles.ts';

const closing = z.object({ line: z.string(), at: z.number() }).optional();

/** What a job's log has said so far. Places count the characters read. */
export const signsSchema = z.object({
  read: z.number(),
  last: z.string().optional(),
  /** The first error of each kind that diagnose_log knows. */
  cause: z.string().optional(),
  logged: z.string().optional(),
  outcome: z.string().optional(),
  /** Where the latest stands. */
  errorAt: z.number().optional(),
  loggedAt: z.number().optional(),
  tracebackAt: z.number().optional(),
  /** The latest line with which a tool closes. */
  failure: closing,
  success: closing,
});

export type Signs = z.output<typeof signsSchema>;

export interface Verdict {
  /** They follow the job's name. */
  lines: string[];
  isBad: boolean;
  /** Whether the log alone is reason to think that the job is over. */
  ending: 'plain' | 'likely' | undefined;
}

/** A stack trace or a tool's advice can follow the error that ended a job. */
const NEAR_END = 3000;
const AT_END = 300;
const LAST_LINE = 2;

const present = (...lines: readonly (string | false | undefined)[]): string[] =>
  lines.filter((line): line is string => Boolean(line));

export function judgeSigns(signs: Signs, profile: ProfileName): Verdict {
  const { read, last, cause, logged, outcome, failure, success } = signs;
  const { errorAt = -Infinity, loggedAt = -Infinity, tracebackAt = -Infinity } = signs;
  const first = cause ?? logged ?? outcome;
  const badAt = Math.max(errorAt, tracebackAt, failure?.at ?? -Infinity);
  const succeeded = success && success.at > badAt && read - success.at < NEAR_END ? success : undefined;
  const closesWell = succeeded !== undefined && succeeded.at >= read;
  // A script goes on to say "done", or to run the next suite, whatever a tool before it has said.
  const isSpoilt =
    PROFILES[profile].isStrict === true && (failure !== undefined || (!succeeded && badAt >= 0));
  const endsInError = read - Math.max(badAt, loggedAt) <= LAST_LINE;
  if (isSpoilt || endsInError || (!succeeded && read - badAt < NEAR_END)) {
    const closes = failure?.line ?? last;
    const died = read - errorAt <= LAST_LINE && read - tracebackAt < 10 * NEAR_END;
    const isPlain = died || read - (failure?.at ?? -Infinity) < AT_END;
    return {
      lines: present(
        isPlain || endsInError || (isSpoilt && failure) ? 'It failed.' : 'It has probably failed.',
        first && `First error: ${first}`,
        closes && !closes.endsWith(first ?? '\n') && `${failure ? 'It says' : 'Last line'}: ${closes}`,
      ),
      isBad: true,
      ending: isPlain || closesWell ? 'plain' : read - badAt < NEAR_END ? 'likely' : undefined,
    };
  }
  const error = first ?? failure?.line;
  const errors = error && `First error: ${error}`;
  if (closesWell) {
    const lines = present(`It finished${error ? ', but its log has errors' : ''}.`, succeeded.line, errors);
    return { lines, isBad: false, ending: 'plain' };
  }
  // A job that is killed, or exits with a code, need not print a word.
  const lines = present(
    last
      ? 'It ended, and its log does not say whether it succeeded.'
      : 'It ended, with nothing new in its log.',
    errors,
    succeeded && `Earlier: ${succeeded.line}`,
    last && `Last line: ${last}`,
  );
  return { lines, isBad: false, ending: undefined };
}

/** Undefined for a run whose log does not say that it is over. */
export function judgeRun(run: Run): Verdict | undefined {
  const { state, ending } = run;
  if (state !== 'finished' && ending?.cause !== state) return undefined;
  // After its last step a run may still evaluate and save, and it may outlive a NaN.
  const isSaid = ending !== undefined && state !== 'nan';
  return { lines: describeRun(run), isBad: state !== 'finished', ending: isSaid ? 'plain' : 'likely' };
}

/** For a run whose process has gone. `bySigns` knows errors that are no part of a training loop. */
export function judgeEndedRun(run: Run, bySigns: Verdict, last = ''): Verdict {
  const said = judgeRun(run);
  const isReport = last.match(/\d+/g)?.some((digits) => [run.step, run.epoch].includes(Number(digits)));
  const lastWords = last === '' || isReport ? [] : [`Last line: ${last}`];
  // After its last step a run may still die, as it evaluates or saves.
  if (said && !said.isBad && !run.ending && bySigns.ending !== 'plain') {
    const doubt = lastWords.map((line) => `Its log does not say whether what followed succeeded. ${line}`);
    return { ...said, lines: [...said.lines, ...doubt] };
  }
  if (said && (said.isBad || !bySigns.isBad || bySigns.ending !== 'plain')) return said;
  if (run.state === 'nan') return { ...bySigns, lines: describeRun(run), isBad: true };
  const progress = describeRun({ ...run, state: 'ended' }).slice(1);
  const [done, total] = run.epochs === undefined ? [run.step, run.steps] : [run.epoch, run.epochs];
  // A log can count from 0, and report only every so many steps.
  const isCutShort = done !== undefined && total !== undefined && done + 1 < total * 0.95;
  if (bySigns.isBad || bySigns.ending || !isCutShort)
    return { ...bySigns, lines: [...bySigns.lines, ...progress] };
  const lines = [
    'Training stopped before its end, and its log does not say why. It may have been killed.',
    ...progress,
    ...lastWords,
  ];
  return { lines, isBad: true, ending: undefined };
}
