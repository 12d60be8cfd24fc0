import type { SharedPath } from '../../../policy/path-guard.ts';
import { sharedPath } from '../../calls/path-argument.ts';
import { text } from '../../calls/result.ts';
import { type CallContext, defineTool, type Tool } from '../../calls/tool.ts';
import type { Settings } from '../../state/settings.ts';
import { label } from '../machine/wording.ts';
import { describeProgress, describeRun, figure, verdictOf } from '../training/describe-run.ts';
import { findRuns, isLive, sharedRoots } from '../training/find-runs.ts';
import { readRun, type Run } from '../training/read-run.ts';
import type { History } from './history.ts';
import type { PcHistory, TrainingRun } from './readings.ts';

function moodOf(run: Run): TrainingRun['mood'] {
  if (isLive(run)) return run.metrics[0]?.trend?.verdict === 'worse' ? 'warn' : 'good';
  if (run.state === 'finished' || run.state === 'ended') return 'good';
  return run.state === 'stalled' || run.state === 'quiet' ? 'warn' : 'bad';
}

function drawn(run: Run): TrainingRun {
  // All that the log of a run that is starting again holds is of the run before.
  const main = run.state === 'starting' ? undefined : run.metrics[0];
  return {
    path: label(run.shown, 4096),
    verdict: label(verdictOf(run), 300),
    mood: moodOf(run),
    progress: run.state === 'starting' ? '' : describeProgress(run),
    curve: main && { name: label(main.name), latest: figure(main.value), ...run.curve(main.name) },
  };
}

/** Unasked, only a run that is under way is worth the room. */
async function runAt(path: SharedPath | undefined, context: CallContext): Promise<Run | undefined> {
  if (path && !path.isFolder) return readRun(path).then((run) => (run?.isTraining ? run : undefined));
  const [first] = (await findRuns(path ? [path] : sharedRoots(context.guard), context)).runs;
  return first && (path || isLive(first.run)) ? first.run : undefined;
}

function summary({ name, problems, gauges }: PcHistory): string[] {
  return [
    problems.length > 0 ? `${name} needs attention: ${problems.join('; ')}.` : `${name} at a glance:`,
    ...gauges.map(({ name, percent, caption }) =>
      percent === undefined ? `${name}: unknown. ${caption}` : `${name}: ${Math.round(percent)}%, ${caption}`,
    ),
  ];
}

export function dashboardTools({ history, settings }: { history: History; settings: Settings }): Tool[] {
  const input = { path: sharedPath().optional() };
  const look = async (
    context: CallContext,
    findRun: () => Promise<Run | undefined> | undefined,
  ): Promise<{ pc: PcHistory; run: Run | undefined }> => {
    // The gauges come first, so that they do not measure the search.
    const gauges = await history.read(context.signal);
    const run = await findRun();
    return { pc: { name: label(settings.current.name), ...gauges, run: run && drawn(run) }, run };
  };
  return [
    defineTool({
      name: 'show_dashboard',
      scope: 'pc.observe',
      effect: 'reads',
      description:
        "Shows the user a live card of CPU, memory, disk, GPU and a training run's loss. Only when they want to see or watch. path picks the run.",
      card: { name: 'dashboard', title: 'PC status' },
      input,
      async run({ path }, context) {
        const { pc, run } = await look(context, () => runAt(path, context));
        const none = path && `No training run was recognised in ${label(path.shown, 300)}.`;
        return { ...text(...summary(pc), ...(run ? describeRun(run) : [none])), meta: { pc }, data: pc };
      },
    }),
    defineTool({
      name: 'get_pc_history',
      scope: 'pc.observe',
      effect: 'reads',
      description: 'Refreshes the status card.',
      cardsOnly: true,
      input,
      async run({ path }, context) {
        const { pc } = await look(context, () => path && runAt(path, context));
        return { ...text(...summary(pc)), meta: { pc }, data: pc };
      },
    }),
  ];
}
