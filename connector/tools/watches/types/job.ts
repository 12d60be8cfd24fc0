import * as z from 'zod';
import { beginJob, jobSchema } from '../jobs/begin.ts';
import { checkJob } from '../jobs/check.ts';
import { PROFILE_NAMES } from '../jobs/profiles.ts';
import { followedGlance, isLost, shownLog } from '../logs/follow.ts';
import { shownJob } from '../jobs/ending.ts';
import { trackedGlance } from '../tracked.ts';
import { ARGUMENTS, defineWatchType } from '../watch-type.ts';

const LIST_MS = 30_000;

/** The process, the log and the stall of one job, in one watch so that one ending is told once. */
export const jobWatch = defineWatchType({
  name: 'job',
  about: 'A job ends or stalls',
  usage: '',
  example: '--name vit --profile training --log-path train.log',
  reuses: 'diagnose_log',
  input: {
    name: z.string().trim().min(1).max(200).describe('Name of the job'),
    profile: z.enum(PROFILE_NAMES).default('generic').describe('Kind of job'),
    pid: z.int().min(1).optional().describe('Process id'),
    logPath: ARGUMENTS.path.optional().describe('Log file'),
    minutes: ARGUMENTS.minutes.optional().describe('Minutes of silence until it counts as stalled'),
  },
  state: jobSchema,
  watcher(args) {
    let listed = { glance: '', at: -Infinity };
    return {
      everyMs: 60_000,
      isAtWork: ({ processes, worry, log }) =>
        processes.length > 0 || (!worry && log !== undefined && !isLost(log)),
      glance: ({ processes, log }) => `${trackedGlance(processes)} ${log ? followedGlance(log) : ''}`,
      async begin(context) {
        const state = await beginJob(args, context);
        const { log } = state;
        const watching = log ? `to end or stall, by ${shownLog(log, context.guard)}` : 'to end';
        return { state, watching: `${shownJob(state)} ${watching}` };
      },
      async check(job, context) {
        // Each line of the log starts a check, and the list of processes is too dear for that.
        const glance = trackedGlance(job.processes);
        const isAlive = glance === listed.glance && performance.now() - listed.at < LIST_MS;
        const step = await checkJob(job, args, context, isAlive);
        // A shared list can be older than a new glance, so only a glance that is seen again is trusted.
        const isSteady = glance === listed.glance && step.state.processes[0] === job.processes[0];
        if (!isAlive) listed = { glance, at: isSteady ? performance.now() : -Infinity };
        return step;
      },
    };
  },
});
