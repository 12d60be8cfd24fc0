import { hasTrainingMetric, withBarRoles } from './bar-roles.ts';
import { moreTelling } from './endings.ts';
import type { Ending, Entry, Report } from './entry.ts';
import { heldOut } from './fields.ts';

/** A report, with the counters that were in force when it was made. */
export interface Point {
  report: Report;
  step: number | undefined;
  epoch: number | undefined;
  /** Steps since the first point, over all epochs. */
  walked: number;
}

/** The last run in a log, which may hold earlier ones. */
export interface History {
  points: Point[];
  step?: number;
  steps?: number;
  epoch?: number;
  epochs?: number;
  /** Whether the step starts again with each epoch or counts the whole run, once that has been seen. */
  stepsCount?: 'epoch' | 'run';
  /** The last report that counted steps or epochs. */
  latest?: Report;
  /** The last point that counted a step. */
  stepped?: Point;
  /** The latest state of a bar that counts epochs. */
  epochBar?: Report;
  ending?: Ending;
  pointsAtEnding?: number;
  /** An ending that the run went on after. */
  survived?: Ending;
  /** A new run has begun after the ending, and has reported nothing yet. */
  restarting?: boolean;
  /** The log says in words that training has begun. */
  announced?: boolean;
  /** The latest time on any line. */
  clockMs?: number;
}

/** Several workers write their steps slightly out of order. A step below this share of the last has gone back. */
const OUT_OF_ORDER = 0.9;

const goesBack = (next: number | undefined, last: number | undefined): boolean =>
  next !== undefined && last !== undefined && next < last;

function beginsAnotherRun(run: History, { step, epoch, epochsDone }: Report): boolean {
  if (epochsDone !== undefined) return goesBack(epochsDone, run.epochBar?.epochsDone);
  // Under a bar of epochs, the script's own count may be one behind the bar's.
  if (!run.epochBar && goesBack(epoch && Math.ceil(epoch), run.epoch && Math.floor(run.epoch))) return true;
  if (step === undefined || run.step === undefined || step >= run.step) return false;
  if (run.ending) return true;
  if (epoch !== undefined && epoch !== run.epoch) return false;
  const wasAtEnd = run.steps !== undefined && run.step >= run.steps * 0.9;
  const epochChanged = run.epoch !== run.stepped?.epoch;
  const nextPass = epochChanged || (wasAtEnd && (run.latest?.bar !== undefined || run.epoch !== undefined));
  return !nextPass && step < run.step * OUT_OF_ORDER;
}

/** The steps from the last counted one to `step`. It also learns what the steps count. */
function stepsTo(run: History, report: Report, step: number): number {
  const previous = run.stepped;
  if (previous?.step === undefined) return 0;
  const passes = Math.floor(run.epoch ?? 0) - Math.floor(previous.epoch ?? run.epoch ?? 0);
  const fell = step < previous.step * OUT_OF_ORDER;
  const completeAgain =
    passes > 0 && step === previous.step && step === report.steps && report.metrics.size > 0;
  const isBarOfEpoch = report.bar !== undefined && (report.epoch !== undefined || report.metrics.size > 0);
  if (fell || completeAgain) run.stepsCount = 'epoch';
  else if (passes > 0 && step > previous.step && !isBarOfEpoch) run.stepsCount ??= 'run';
  const wraps = run.stepsCount === 'epoch' ? Math.max(passes, fell ? 1 : 0) : 0;
  return Math.max(0, wraps * (run.steps ?? previous.step) + step - previous.step);
}

function addPoint(run: History, report: Report, steps = 0): Point {
  const point = {
    report,
    step: run.step,
    epoch: run.epoch,
    walked: (run.points.at(-1)?.walked ?? 0) + steps,
  };
  run.points.push(point);
  return point;
}

function advance(run: History, report: Report): void {
  const { step, steps, epoch, epochs, epochsDone } = report;
  if (epochsDone !== undefined) run.epochBar = report;
  if (!run.epochBar || epochsDone !== undefined) run.epoch = epoch ?? run.epoch;
  run.epochs = epochs ?? run.epochs;
  const taken = step === undefined ? 0 : stepsTo(run, report, step);
  run.step = step ?? run.step;
  run.steps = steps ?? run.steps;
  if (step !== undefined || epoch !== undefined) run.latest = report;
  const point = addPoint(run, report, taken);
  if (step !== undefined) run.stepped = point;
}

/** tqdm draws its bar once more as the program dies, perhaps a few steps further on. */
function isLastDraw({ stepped, step = 0 }: History, { bar, step: next = 0 }: Report): boolean {
  const sinceMs = (bar?.elapsedMs ?? Infinity) - (stepped?.report.bar?.elapsedMs ?? 0);
  return next >= step && sinceMs >= 0 && sinceMs <= 1000 && stepped?.report.clockMs === undefined;
}

/** Whether a report shows that the run went on after its ending. */
function outlives(run: History, report: Report): boolean {
  if (report.epochsDone !== undefined) return report.epochsDone !== run.epochBar?.epochsDone;
  if (report.epoch !== undefined && report.epoch !== run.epoch) return true;

  if (report.step === undefined)
    return run.step === undefined && run.ending?.cause !== 'finished' && hasTrainingMetric(report);
  const isFirstAfter = run.points.length === run.pointsAtEnding;
  return report.step !== run.step && !(isFirstAfter && isLastDraw(run, report));
}

/** After training, Hugging Face evaluates behind a bare bar of another length. */
function evaluatesAtEnd(run: History, report: Report): boolean {
  const isBare = report.bar?.label === '' && !hasTrainingMetric(report);
  return run.ending?.cause === 'finished' && !run.restarting && isBare && report.steps !== run.steps;
}

/** A shorter, unnamed bar after an epoch's own is its validation, though it too shows a `loss`. */
function validatesEpoch({ step, steps = 0, epoch, stepped, ending }: History, report: Report): boolean {
  const epochIsDone = epoch !== undefined && stepped?.epoch === epoch && step === steps && !ending;
  return (
    epochIsDone && report.bar?.label === '' && (report.steps ?? Infinity) < steps && report.metrics.size > 0
  );
}

/** `batch=32` on the line of every epoch is a size, not a count. */
function withoutFixedStep(entries: readonly Entry[]): readonly Entry[] {
  const stepped = entries.filter((entry) => entry.kind === 'report').filter(({ step }) => step !== undefined);
  const [first] = stepped;
  const isFixed =
    stepped.every(({ step, steps }) => step === first?.step && steps === undefined) &&
    stepped.some(({ epoch }) => epoch !== first?.epoch);
  return isFixed
    ? entries.map((entry) => (entry.kind === 'report' ? { ...entry, step: undefined } : entry))
    : entries;
}

const sound = (count: number | undefined): number | undefined =>
  count !== undefined && count <= Number.MAX_SAFE_INTEGER ? count : undefined;

/** Digits that ran together make a count from which no trend or time can be worked out. */
function withSoundCounts(entry: Entry): Entry {
  if (entry.kind !== 'plan' && entry.kind !== 'report') return entry;
  const totals = { steps: sound(entry.steps), epochs: sound(entry.epochs) };
  if (entry.kind === 'plan') return { ...entry, ...totals };
  return { ...entry, ...totals, step: sound(entry.step), epoch: sound(entry.epoch) };
}

export function historyOf(entries: readonly Entry[]): History {
  let run: History = { points: [] };
  let plan: { steps?: number; epochs?: number } = {};
  for (const entry of withBarRoles(withoutFixedStep(entries.map(withSoundCounts)))) {
    if (entry.kind === 'tick' || entry.kind === 'report') run.clockMs = entry.clockMs ?? run.clockMs;
    if (entry.kind === 'plan')
      plan = { steps: entry.steps ?? plan.steps, epochs: entry.epochs ?? plan.epochs };
    else if (entry.kind === 'start') run.restarting = run.ending !== undefined;
    else if (entry.kind === 'retry' && run.ending && run.ending.cause !== 'finished') {
      run = { ...run, survived: run.ending, ending: undefined };
    } else if (entry.kind === 'ending') {
      run.ending = run.restarting ? entry : moreTelling(run.ending, entry);
      run.restarting = false;
      run.pointsAtEnding = run.points.length;
    } else if (entry.kind === 'report') {
      if (!entry.aside && validatesEpoch(run, entry)) {
        addPoint(run, heldOut(entry));
        continue;
      }
      if (entry.aside || evaluatesAtEnd(run, entry)) {
        addPoint(run, { ...entry, aside: true });
        // A second trainer that only tests prints the same first lines as a new run.
        if (/^(?:test|predict)/i.test(entry.bar?.label ?? '')) run.restarting = false;
        continue;
      }
      if (run.restarting || beginsAnotherRun(run, entry)) run = { points: [], clockMs: entry.clockMs };
      else if (run.ending && outlives(run, entry)) run = { ...run, survived: run.ending, ending: undefined };
      advance(run, entry);
      run.epochs ??= plan.epochs;
    }
  }
  const announced =
    plan.epochs !== undefined || entries.some((entry) => entry.kind === 'start' && entry.saysTraining);
  const usesPlan = run.steps === undefined && plan.steps !== undefined && run.stepsCount !== 'epoch';
  return usesPlan ? { ...run, announced, steps: plan.steps, stepsCount: 'run' } : { ...run, announced };
}
