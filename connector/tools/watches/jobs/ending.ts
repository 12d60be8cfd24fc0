import { attempt } from '../../machine/probe.ts';
import { readRun, type Run } from '../../training/read-run.ts';
import type { Reach } from '../../training/recent-lines.ts';
import { shownProcess } from '../tracked.ts';
import { fired, type CheckContext, type Step } from '../watch-type.ts';
import type { Job } from './begin.ts';
import type { ProfileName } from './profiles.ts';
import { judgeEndedRun, judgeSigns, type Verdict } from './verdict.ts';

export interface Terms {
  profile: ProfileName;
  minutes?: number | undefined;
}

/** With so little written since the watch began, an error just before may be what ended the job. */
const LITTLE = 1000;

export const shownJob = ({ processes: [first] }: Job): string => (first ? shownProcess(first) : 'the job');

/** The training run in a job's log, if it is one. */
export async function runOf(
  job: Job,
  { profile }: Terms,
  { guard }: CheckContext,
  reach?: Reach,
): Promise<Run | undefined> {
  const path = job.log?.position && job.isWritten ? guard.tryClear(job.log.position.real) : undefined;
  if (!path || (profile !== 'training' && profile !== 'generic')) return undefined;
  const { value: run } = await attempt(readRun(path, reach));
  return run && (run.isTraining || profile === 'training') ? run : undefined;
}

export function over(job: Job, { lines, isBad, ending }: Verdict): Step<Job> {
  const { earlier, signs } = job;
  const mayMatter =
    earlier && (isBad || (!ending && signs.read < LITTLE)) && !lines.some((line) => line.includes(earlier));
  const note = mayMatter ? [`From before the watch began, perhaps of an earlier run: ${earlier}`] : [];
  const event = fired([...lines, ...note].join('\n'));
  return {
    state: job,
    status: lines[0] ?? '',
    events: [{ ...event, pace: 'spaced', isFailure: isBad }],
    isOver: true,
  };
}

/** How a job went whose process has gone. `unread` is why its log cannot say. */
export async function afterExit(
  job: Job,
  terms: Terms,
  context: CheckContext,
  unread?: string,
): Promise<Step<Job>> {
  if (!job.log?.position || unread !== undefined) {
    const why = unread ? `Its log cannot be read: ${unread}` : 'With no log, how it went is not known.';
    return over(job, { lines: [`${shownJob(job)} has ended. ${why}`], isBad: false, ending: undefined });
  }
  const bySigns = judgeSigns(job.signs, terms.profile);
  const run = await runOf(job, terms, context);
  return over(job, run ? judgeEndedRun(run, bySigns, job.signs.last) : bySigns);
}
