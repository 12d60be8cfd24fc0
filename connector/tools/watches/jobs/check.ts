import { Refusal } from '../../../../policy/refusal.ts';
import { follow, type Followed } from '../logs/follow.ts';
import { stillRunning } from '../tracked.ts';
import type { CheckContext, Step } from '../watch-type.ts';
import { writerOf, type Job } from './begin.ts';
import { afterExit, shownJob, type Terms } from './ending.ts';
import { SETTLE_MS, whileRunning } from './running.ts';

/** A job's last words may still be on their way through a pipe or its shell. */
const LAST_WORDS_MS = 150;
/** A process that was only found writing the log may be one step of a script, with another to follow. */
const NEXT_STEP_MS = 2000;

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
  const { log } = job;
  let { exitedAt } = job;
  if (!log) {
    if (exitedAt !== undefined) return afterExit(job, terms, context);
    return {
      state: job,
      status: `${shownJob(job)} is running. Without logPath, how it ends will not be known.`,
    };
  }
  const pauseMs = job.isGuessed ? NEXT_STEP_MS : LAST_WORDS_MS;
  const waitMs = exitedAt === undefined ? 0 : pauseMs - Math.abs(Date.now() - exitedAt);
  if (waitMs > 0) return { state: job, status: 'It has just ended.', againMs: waitMs };
  const next =
    exitedAt !== undefined && job.isGuessed && log.position ? await writerOf(log.position.real, context) : [];
  if (next.length > 0) [job, exitedAt] = [{ ...job, processes: next, exitedAt: undefined }, undefined];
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
