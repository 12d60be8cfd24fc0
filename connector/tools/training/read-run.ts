import { basename } from 'node:path';
import type { OpenFile } from '../../../policy/open-file.ts';
import type { SharedPath } from '../../../policy/path-guard.ts';
import { TextFile } from '../../system/text-file.ts';
import { saysTraining } from './bar-roles.ts';
import { csvEntries } from './csv-log.ts';
import type { Ending, Entry } from './entry.ts';
import { type History, historyOf } from './history.ts';
import { jsonHistoryEntries } from './json-history.ts';
import { direction, isHeldOut, isLoss, leading, mayBeShown, rank } from './metric-names.ts';
import { type Pace, paceOf } from './pace.ts';
import { type Reach, recentLines } from './recent-lines.ts';
import { type RunState, stateOf } from './run-state.ts';
import { textEntries } from './text-log.ts';
import { type Curve, curveOf, type Trend, trendOf } from './trend.ts';

export interface Metric {
  name: string;
  value: number;
  trend?: Trend;
  /** For a value that is NaN or infinite: the last one that was not, and where it turned. */
  lastFinite?: { value: number; turnedAtStep?: number; turnedAtEpoch?: number };
}

/** What a log says of the last run in it. */
export interface Run extends Pace {
  shown: string;
  modifiedMs: number;
  /** False for a file with a progress bar or counters, but no sign of a model that learns. */
  isTraining: boolean;
  /** Saved only with checkpoints, so it lags the run. */
  isSnapshot: boolean;
  state: RunState;
  /** Since the last report. Longer than the file's age when other lines have followed it. */
  silentMs: number;
  step?: number;
  steps?: number;
  epoch?: number;
  epochs?: number;
  /** The latest value of each, the most telling first. */
  metrics: Metric[];
  curve(metric: string): Curve;
  ending?: Ending;
  survived?: Ending;
}

/** Fixed, so that the time taken does not grow with the log. */
const FULL: Reach = { bytes: 4 * 1024 * 1024, whole: 64 * 1024 };
/** Enough to tell a training log from any other. */
export const GLANCE: Reach = { bytes: 48 * 1024, whole: 16 * 1024 };
const MAX_METRICS = 200;

async function entriesOf(file: OpenFile, name: string, reach: Reach): Promise<Entry[]> {
  if (name.includes('tfevents')) return (await import('./event-file.ts')).eventEntries(file);
  const text = new TextFile(file);
  if (name.endsWith('trainer_state.json') || /^\s*\[\s*\{/.test(text.window(0, 64)))
    return jsonHistoryEntries(text);
  const lines = recentLines(text, reach);
  return (await csvEntries(text, lines)) ?? textEntries(lines);
}

function metricsOf({ points }: History): Metric[] {
  const latest = new Map<string, number>();
  for (const { report } of points) {
    for (const [name, value] of report.metrics) {
      if (latest.size < MAX_METRICS || latest.has(name)) latest.set(name, value);
    }
  }
  const names = [...latest.keys()].filter(mayBeShown).sort((a, b) => rank(a) - rank(b));
  const followed = [leading(names), leading(names.filter(isHeldOut))];
  return names.map((name) => {
    const value = latest.get(name) ?? NaN;
    if (Number.isFinite(value))
      return { name, value, trend: followed.includes(name) ? trendOf(points, name) : undefined };
    const own = points.filter(({ report }) => report.metrics.has(name));
    const index = own.findLastIndex(({ report }) => Number.isFinite(report.metrics.get(name)));
    const [before, turn] = [own[index]?.report.metrics.get(name), own[index + 1]];
    const lastFinite =
      before === undefined
        ? undefined
        : { value: before, turnedAtStep: turn?.step, turnedAtEpoch: turn?.epoch };
    return { name, value, lastFinite };
  });
}

function hasDiverged([main, ...others]: readonly Metric[]): boolean {
  if (!main || !isLoss(main.name)) return false;
  // Hugging Face leaves NaN out of its average, and so logs a loss of 0 beside a NaN gradient.
  const hidden = others.some(({ name, value }) => name.endsWith('grad_norm') && Number.isNaN(value));
  return !Number.isFinite(main.value) || (main.value === 0 && hidden);
}

function isTraining(
  { points, step, epoch, announced, latest }: History,
  metrics: readonly Metric[],
): boolean {
  if (announced && latest?.bar) return true;
  if (points.some(({ report }) => !report.aside && saysTraining(report))) return true;
  if (step !== undefined || epoch !== undefined) {
    return metrics.some(({ name }) => direction(name) !== 0 || rank(name) < 9);
  }
  const losses = points.filter(({ report }) => [...report.metrics.keys()].some((name) => rank(name) === 0));
  return losses.length > 1;
}

/** Reads a bounded part of a log. Undefined when it reports no progress of any kind. */
export function readRun(path: SharedPath, reach = FULL): Promise<Run | undefined> {
  return path.read(async (file) => {
    const name = basename(path.real);
    const entries = await entriesOf(file, name, reach);
    const history = historyOf(entries);
    const { points, step, steps, epoch, epochs, ending, survived } = history;
    if (points.length === 0 && !ending) return undefined;
    const metrics = metricsOf(history);
    const pace = paceOf(history);
    const reportedMs = points.at(-1)?.report.clockMs;
    const lagMs = reportedMs === undefined || history.restarting ? 0 : (history.clockMs ?? 0) - reportedMs;
    const silentMs = Math.max(0, Date.now() - file.modifiedMs) + Math.max(0, lagMs);
    // A run can die before its first step, and then only the error tells what it was.
    const diedEarly =
      ending !== undefined &&
      /\b(?:torch|tensorflow|keras|jax|CUDA|train(?:er|ing)?)\b/.test(`${ending.line} ${ending.frame}`);
    return {
      shown: path.shown,
      modifiedMs: file.modifiedMs,
      isTraining:
        isTraining(history, metrics) || diedEarly || (name.includes('tfevents') && metrics.length > 0),
      isSnapshot: name.endsWith('trainer_state.json'),
      state: stateOf(history, pace, hasDiverged(metrics), silentMs),
      silentMs,
      step,
      steps,
      epoch,
      epochs,
      metrics,
      curve: (metric) => curveOf(points, metric),
      ending,
      survived,
      ...pace,
    };
  });
}
