import { Refusal } from '../../../../policy/refusal.ts';
import { follow, type Followed } from '../logs/follow.ts';
import { stillRunning } from '../tracked.ts';
import type { CheckContext, Step } from '../watch-type.ts';
import type { Job } from './begin.ts';
import { afterExit, shownJob, type Terms } from './ending.ts';
import { SETTLE_MS, whileRunning } from './running.ts';

/** A job's last words may still be on their way through a pipe or its shell. */
const LAST_WORDS_MS = 150;

async function readOn(job: Job, log: Followed, terms: Terms, context: CheckContext): Promise<[Job, boolean]> {
  let { signs, sizeSeen } = job;
  const { followed, isBehind, turn } = await follow(log, context.guard, async (file, from, isLast) => {
    const hasStood = file.size > sizeSeen && Date.now() - file.modifiedMs >= SETTLE_MS.plain;
    const toEnd = isLast || job.exitedAt !== undefined || hasStood;
    if (!toEnd && file.size === sizeSeen) return { offset: from, isBehind: false };
    const stretch = { file, from, toEnd, encoding: undefined, skipsFirst: false };
    const found = await context.scanner.ask('job', { stretch, profile: terms.profile, signs });
    ({ signs } = found);
    if (toEnd && !found.isBehind) sizeSeen = file.size;
    return found;
  });
  const read = {
    ...job,
    log: followed,
    signs,
    sizeSeen: turn ? 0 : sizeSeen,
    isWritten: job.isWritten || signs.read > 0,
  };
  return [turn === 'afresh' ? { ...read, signs: { read: 0 }, earlier: undefined } : read, isBehind];
}

/** `isAlive` spares the list of processes, when that is known already. */
export async function checkJob(
  before: Job,
  terms: Terms,
  context: CheckContext,
  isAlive: boolean,
): Promise<Step<Job>> {
  let job = before;
  if (job.exitedAt === undefined && job.processes.length > 0 && !isAlive) {
    const processes = await stillRunning(job.processes, context.round);
    job = processes.length > 0 ? { ...job, processes } : { ...job, exitedAt: Date.now() };
  }
  const { log, exitedAt } = job;
  if (!log) {
    if (exitedAt !== undefined) return afterExit(job, terms, context);
    return {
      state: job,
      status: `${shownJob(job)} is running. Without logPath, how it ends will not be known.`,
    };
  }
  const waitMs = exitedAt === undefined ? 0 : LAST_WORDS_MS - Math.abs(Date.now() - exitedAt);
  if (waitMs > 0) return { state: job, status: 'It has just ended.', againMs: waitMs };
  let isBehind: boolean;
  try {
    [job, isBehind] = await readOn(job, log, terms, context);
  } catch (error) {
    if (exitedAt === undefined || !(error instanceof Refusal)) throw error;
    return afterExit(job, terms, context, error.message);
  }
  if (isBehind)
    return { state: job, status: 'Its log is being read.', isFiring: job.worry !== undefined, againMs: 0 };
  return exitedAt === undefined
    ? whileRunning(job, job.log ?? log, terms, context)
    : afterExit(job, terms, context);
}
