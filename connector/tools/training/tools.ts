import type { SharedPath } from '../../../policy/path-guard.ts';
import { sharedPath } from '../../calls/path-argument.ts';
import { ago, count } from '../../calls/phrases.ts';
import { type Result, text } from '../../calls/result.ts';
import { type CallContext, defineTool, type Tool } from '../../calls/tool.ts';
import { visible } from '../../system/terminal-text.ts';
import { describeGpu, readGpus } from '../machine/gpus.ts';
import { attempt } from '../machine/probe.ts';
import { describeProgress, describeRun, headline } from './describe-run.ts';
import { findRuns, type FoundRun, isLive, sharedRoots, writersOf } from './find-runs.ts';
import { readRun } from './read-run.ts';

const GPU_WAIT_MS = 400;
const GPUS_SHOWN = 8;
const RUNS_IN_FULL = 3;
const HOW_TO_LOG =
  'It reads tqdm, Hugging Face, Lightning, Keras, key=value, JSON Lines, CSV and TensorBoard logs. A run that prints only to its terminal needs a log: python -u train.py 2>&1 | tee train.log';

/** A slow or broken driver costs the GPU line, never the answer. */
async function gpuLines({ programs, signal }: CallContext): Promise<string[]> {
  const soon = AbortSignal.any([signal, AbortSignal.timeout(GPU_WAIT_MS)]);
  const { value: gpus = [] } = await attempt(readGpus(programs, soon));
  return gpus.slice(0, GPUS_SHOWN).map(describeGpu);
}

/** Whether a silent run is still there tells a hang from an exit. */
async function inFull({ path, run }: FoundRun, { guard }: CallContext): Promise<string[]> {
  const isSilent = run.state === 'stalled' || run.state === 'quiet';
  const pid = isSilent ? (await writersOf(guard)).get(path.real) : undefined;
  const writer = `Process ${pid} still has the log open: it hangs, or holds its output in a buffer.`;
  return [...describeRun(run), ...(pid === undefined ? [] : [writer])];
}

async function fileStatus(path: SharedPath, context: CallContext): Promise<string[]> {
  const run = await readRun(path);
  if (run?.isTraining) return inFull({ path, run }, context);
  const lines = [
    `No training progress was recognised at the end of ${visible(path.shown)}. tail_file shows what it holds.`,
  ];
  if (run?.ending && run.ending.cause !== 'finished')
    lines.push('It ends with an error: diagnose_log finds the cause.');
  else if (run?.step !== undefined) {
    lines.push(
      `It counts something, but names no loss or epoch: ${describeProgress(run)}; written ${ago(run.modifiedMs)}.`,
    );
  }
  return [...lines, HOW_TO_LOG];
}

async function folderStatus(folders: readonly SharedPath[], context: CallContext): Promise<string[]> {
  const { runs, cut } = await findRuns(folders, context);
  const where = folders.map(({ shown }) => visible(shown)).join(', ') || 'the shared folders';
  const note = cut
    ? ['The search was cut short, so some logs were not read. A narrower path reaches them.']
    : [];
  if (runs.length === 0) return [`No training run was found in ${where}.`, ...note, HOW_TO_LOG];
  const live = runs.filter(({ run }) => isLive(run)).length;
  const shown = runs.slice(0, Math.max(1, Math.min(live, RUNS_IN_FULL)));
  const others = runs.slice(shown.length).map(({ run }) => `- ${headline(run)}`);
  const full = await Promise.all(shown.map(async (found) => (await inFull(found, context)).join('\n')));
  return [
    ...(live > 1 ? [`${count(live, 'training run')} are under way in ${where}.`, ''] : []),
    full.join('\n\n'),
    ...(others.length > 0 ? ['', 'Other logs (pass one as path for more):', ...others] : []),
    ...note,
  ];
}

async function trainingStatus(path: SharedPath | undefined, context: CallContext): Promise<Result> {
  const [gpus, lines] = await Promise.all([
    gpuLines(context),
    path && !path.isFolder
      ? fileStatus(path, context)
      : folderStatus(path ? [path] : sharedRoots(context.guard), context),
  ]);
  return text(...lines, ...gpus);
}

const getTrainingStatus = defineTool({
  name: 'get_training_status',
  scope: 'pc.observe',
  effect: 'reads',
  description:
    'How a model training run is going: step, loss trend, speed, time left, and any stall, NaN, out-of-memory or crash. Pass a log, or a folder or nothing to find the live runs.',
  input: { path: sharedPath().optional() },
  run: ({ path }, context) => trainingStatus(path, context),
});

export const trainingTools: readonly Tool[] = [getTrainingStatus];
