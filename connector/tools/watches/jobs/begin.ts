import { fstatSync } from 'node:fs';
import * as z from 'zod';
import type { SharedPath } from '../../../../policy/path-guard.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { TextFile } from '../../../system/text-file.ts';
import { findErrors, ranked } from '../../files/diagnosis/errors.ts';
import { attempt } from '../../machine/probe.ts';
import { writersOf } from '../../training/find-runs.ts';
import { writtenBy } from '../../training/written-files-linux.ts';
import { beginFollowing, followedSchema } from '../logs/follow.ts';
import { positionIn } from '../logs/position.ts';
import { quoted } from '../logs/quoted.ts';
import { notRunning, trackedSchema, withName, withPid, type Tracked } from '../tracked.ts';
import type { CheckContext } from '../watch-type.ts';
import { signsSchema } from './verdict.ts';

export const jobSchema = z.object({
  processes: z.array(trackedSchema),
  /** The process was only found writing the log, so it may be a logger that outlives the job. */
  isGuessed: z.boolean(),
  log: followedSchema.optional(),
  signs: signsSchema,
  /** An error from before the watch began, in a log that may hold earlier runs. */
  earlier: z.string().optional(),
  /** Whether the log holds anything of this run. */
  isWritten: z.boolean(),
  /** The log's size when it was last read with a line that nothing ended. */
  sizeSeen: z.number(),
  exitedAt: z.number().optional(),
  /** When the log was last judged. */
  lookedAt: z.number(),
  nanSince: z.number().optional(),
  worry: z.enum(['stalled', 'diverged']).optional(),
});

export type Job = z.output<typeof jobSchema>;

/** A shell opens the log just before it starts the job. */
const OPENED_BEFORE_MS = 1500;
/** Start times and file times both come from coarse clocks. */
const ROUNDING_MS = 30;
const SEARCH_MS = 10_000;

/** A process that has the log open for writing, where the system tells. */
export async function writerOf(real: string, { round, guard }: CheckContext): Promise<Tracked[]> {
  const writer = (await writersOf(guard, SEARCH_MS)).get(real);
  return writer === undefined || writer === process.pid ? [] : withPid(writer, round);
}

async function processesOf(
  { name, pid }: { name: string; pid?: number | undefined },
  log: SharedPath | undefined,
  context: CheckContext,
): Promise<Tracked[]> {
  // Beside a log, the name is only a label: "build" could be any process.
  if (pid === undefined && log) return writerOf(log.real, context);
  const { round } = context;
  const found = await (pid === undefined ? withName(name, round) : withPid(pid, round));
  if (found.length > 0) return found;
  const { message } = notRunning(pid, name);
  throw new Refusal(
    `${message} ${log ? 'diagnose_log tells how it went.' : "Pass the job's pid or logPath."}`,
  );
}

/** The text file that a process prints to, where the system tells it and the caller may read it. */
async function outputOf(
  [first]: readonly Tracked[],
  { guard }: CheckContext,
): Promise<SharedPath | undefined> {
  if (!first || process.platform !== 'linux') return undefined;
  for (const written of writtenBy(String(first.pid), guard, ['2', '1'])) {
    const path = guard.tryClear(written);
    if (path && (await attempt(path.read((file) => new TextFile(file)))).value) return path;
  }
  return undefined;
}

/** Finds a job's process from its log or its log from its process, and where in the log this run begins. */
export async function beginJob(
  args: { name: string; pid?: number | undefined; logPath?: string | undefined },
  context: CheckContext,
): Promise<Job> {
  const { guard } = context;
  const given = args.logPath === undefined ? undefined : guard.clearTarget(args.logPath);
  const processes = await processesOf(args, given, context);
  const path = given ?? (await outputOf(processes, context));
  const isGuessed = args.pid === undefined && given !== undefined;
  const job = { processes, isGuessed, signs: { read: 0 }, isWritten: false, lookedAt: 0, sizeSeen: 0 };
  if (!path) return job;
  const log = await beginFollowing(args.logPath ?? path.real, guard);
  if (!path.exists) return { ...job, log };
  const fromItsEnd = { ...job, log, sizeSeen: log.position?.size ?? 0 };
  const startedAt = processes[0]?.startedAt;
  return path.read(async (file): Promise<Job> => {
    if (startedAt !== undefined && file.modifiedMs < startedAt - ROUNDING_MS) return fromItsEnd;
    if (fstatSync(file.fd).birthtimeMs >= (startedAt ?? Infinity) - OPENED_BEFORE_MS)
      return { ...job, log: { ...log, position: positionIn(path.real, file, 0) } };
    const [error] = ranked((await findErrors(path, new TextFile(file), context)).errors);
    return { ...fromItsEnd, earlier: error && quoted(error.text), isWritten: startedAt !== undefined };
  });
}
