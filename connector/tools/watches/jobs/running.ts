import { duration } from '../../../calls/phrases.ts';
import { describeRun } from '../../training/describe-run.ts';
import { GLANCE, type Run } from '../../training/read-run.ts';
import { shownLog, type Followed } from '../logs/follow.ts';
import { fired, GRACE_MS, recovered, silenceLeftMs, type CheckContext, type Step } from '../watch-type.ts';
import type { Job } from './begin.ts';
import { over, runOf, shownJob, type Terms } from './ending.ts';
import { PROFILES } from './profiles.ts';
import { judgeRun, judgeSigns } from './verdict.ts';

/** How long a log must be silent after what looks like its end. */
export const SETTLE_MS = { plain: 3000, likely: 60_000 };
const LOOK_MS = 10_000;
/** A run that dies of its NaN within this time gets one notification, when it dies. */
const NAN_MS = 10_000;
/** With no process to wait for, a job that has been silent for so long will say no more. */
const GIVE_UP_MS = 24 * 3_600_000;

interface Sight {
  run: Run | undefined;
  isSilent: boolean;
  /** How its log says that it failed, though its process is still there. */
  failure: string[] | undefined;
  silence: string;
}

function worryOf(
  job: Job,
  { run, isSilent, failure, silence }: Sight,
  goesByPace: boolean,
): [Job['worry'], string[]] {
  const report = run ? describeRun(run) : [];
  if (Date.now() - (job.nanSince ?? Infinity) >= NAN_MS) return ['diverged', report];
  if (failure) return ['stalled', [silence, ...failure]];
  if (goesByPace && run?.state === 'stalled') return ['stalled', report];
  return isSilent ? ['stalled', [silence, ...report.slice(1)]] : [undefined, []];
}

/** For a job whose process still runs or is not known: whether its log says that it is over, or gives cause to worry. */
export async function whileRunning(
  before: Job,
  log: Followed,
  terms: Terms,
  context: CheckContext,
): Promise<Step<Job>> {
  const now = Date.now();
  const silentMs = now - log.writtenAt;
  const isRunning = before.processes.length > 0;
  const name = shownLog(log, context.guard);
  const status = [
    isRunning ? `${shownJob(before)} is running.` : 'No process is known, so its log must say when it ends.',
    before.signs.last ? `Last line: ${before.signs.last}` : `Nothing new is in ${name} yet.`,
  ].join(' ');
  if (silentMs < SETTLE_MS.plain && Math.abs(now - before.lookedAt) < LOOK_MS)
    return {
      state: before,
      status,
      isFiring: before.worry !== undefined,
      againMs: SETTLE_MS.plain - silentMs,
    };

  const run = await runOf(before, terms, context, GLANCE);
  const verdict = (run && judgeRun(run)) ?? judgeSigns(before.signs, terms.profile);
  const settleMs = verdict.ending ? SETTLE_MS[isRunning ? 'likely' : verdict.ending] : Infinity;
  const isClosed = silentMs >= settleMs && verdict.ending === 'plain';
  if (isRunning ? before.isGuessed && isClosed : silentMs >= settleMs) {
    const whole = await runOf(before, terms, context);
    return over(before, (whole && judgeRun(whole)) ?? verdict);
  }
  if (!isRunning && before.worry && silentMs > GIVE_UP_MS)
    return { state: before, status: 'Its log stayed silent for a day.', isOver: true };

  const job = {
    ...before,
    lookedAt: now,
    nanSince: run?.state === 'nan' ? (before.nanSince ?? now) : undefined,
  };
  const leftMs = silenceLeftMs(log.writtenAt, terms.minutes ?? PROFILES[terms.profile].stallMinutes, context);
  const sight = {
    run,
    isSilent: leftMs <= 0 || (before.worry === 'stalled' && log.writtenAt <= before.lookedAt),
    failure: isClosed && verdict.isBad ? verdict.lines : undefined,
    silence: `${name} has been silent for ${duration(silentMs)}: the job may have stalled${isRunning ? '' : ' or ended'}.`,
  };
  const [worry, lines] = worryOf(job, sight, terms.minutes === undefined && context.awakeMs > GRACE_MS);
  const event = worry ? fired([...lines, status].join('\n')) : recovered(`It is going on again. ${status}`);
  const waits = [leftMs, settleMs - silentMs, SETTLE_MS.plain - silentMs, (job.nanSince ?? 0) + NAN_MS - now];
  return {
    state: { ...job, worry },
    status: lines[0] ?? status,
    events: worry === before.worry ? [] : [event],
    isFiring: worry !== undefined,
    againMs: Math.min(...waits.filter((ms) => ms > 0)),
  };
}
