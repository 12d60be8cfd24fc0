import type { History, Point } from './history.ts';

export interface Pace {
  speed?: { perSecond: number; of: 'step' | 'epoch' };
  /** `count` is the end of the present count of steps, where the log does not say what follows it. */
  left?: { ms: number; until: 'end' | 'epoch' | 'count' };
  /** The usual time between two reports, and the longest silence that this run has shown or implies. */
  gaps?: { usualMs: number; longestMs: number };
}

/** Speed by the clock is taken over this many reports, and only over a span that whole seconds can measure. */
const SPEED_REPORTS = 200;
const SPEED_SPAN_MS = 3000;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Whether `steps` is the length of one epoch or of the run, as far as the log tells. */
export function stepsCount(run: History): 'epoch' | 'run' | undefined {
  const { points, step, steps, epoch, epochs } = run;
  if (run.stepsCount) return run.stepsCount;
  if (points.some((point) => !Number.isInteger(point.epoch ?? 0))) return 'run';
  if (epoch === undefined) return undefined;
  if (run.stepped?.report.bar) return 'epoch';
  // A count of the whole run would be about as far along as the epochs are.
  return step && steps && epochs && Math.abs((step / steps) * epochs - epoch) > 1 ? 'epoch' : undefined;
}

/** Epochs still to begin. A run that showed an epoch 0 counts from there, unless it is past that count. */
export function epochsToCome({ epoch, epochs, points, latest }: History): number | undefined {
  if (epoch === undefined || epochs === undefined) return undefined;
  const fromZero = points.some((point) => point.epoch === 0) && !latest?.bar?.lastIndex;
  return Math.max(0, epochs - epoch - (fromZero ? 1 : 0));
}

function byClock(points: readonly Point[], position: (point: Point) => number): number | undefined {
  const timed = points.filter(({ report }) => report.clockMs !== undefined).slice(-SPEED_REPORTS);
  const [first, last] = [timed[0], timed.at(-1)];
  if (!first || !last) return undefined;
  const spanMs = (last.report.clockMs ?? 0) - (first.report.clockMs ?? 0);
  const gain = position(last) - position(first);
  return spanMs >= SPEED_SPAN_MS && gain > 0 ? (gain / spanMs) * 1000 : undefined;
}

function speedOf({ points, epochBar, steps = 0 }: History): Pace['speed'] {
  const own = points.filter(({ report }) => !report.aside);
  const stepped = own.filter(({ report }) => report.step !== undefined);
  // A bar has no speed on its first draw of an epoch, so the one before it is asked too.
  const { bar, step = 0 } =
    stepped.slice(-3).findLast(({ report }) => report.bar?.perSecond ?? report.bar?.leftMs)?.report ?? {};
  const implied =
    bar?.leftMs && bar.elapsedMs === undefined ? ((steps - step) / bar.leftMs) * 1000 : undefined;
  const perStep =
    bar?.perSecond ?? implied ?? stepped.at(-1)?.report.perSecond ?? byClock(stepped, ({ walked }) => walked);
  if (perStep) return { perSecond: perStep, of: 'step' };
  const firsts = own.filter(({ epoch }, index) => epoch !== undefined && epoch !== own[index - 1]?.epoch);
  const perEpoch = epochBar?.bar?.perSecond ?? byClock(firsts, ({ epoch = 0 }) => epoch);
  return perEpoch ? { perSecond: perEpoch, of: 'epoch' } : undefined;
}

function leftOf(run: History, speed: Pace['speed']): Pace['left'] {
  const { step, steps, epoch, epochBar, latest } = run;
  const toCome = epochsToCome(run);
  if (speed?.of !== 'step' || step === undefined || steps === undefined || step > steps) {
    if (epochBar?.bar?.leftMs) return { ms: epochBar.bar.leftMs, until: 'end' };
    return speed?.of === 'epoch' && toCome
      ? { ms: (toCome / speed.perSecond) * 1000, until: 'end' }
      : undefined;
  }
  const counts = stepsCount(run);
  const msPerStep = 1000 / speed.perSecond;
  // An epoch's heading, with no step after it yet, means that all of its steps are to come.
  const justBegun =
    counts === 'epoch' && latest?.step === undefined && latest?.metrics.size === 0 && step === steps;
  const ms = justBegun
    ? steps * msPerStep
    : (latest?.step !== undefined && latest.bar?.leftMs) || (steps - step) * msPerStep;
  if (counts !== 'epoch') return { ms, until: counts === 'run' || epoch === undefined ? 'end' : 'count' };
  return toCome === undefined
    ? { ms, until: 'epoch' }
    : { ms: ms + toCome * steps * msPerStep, until: 'end' };
}

function gapsOf({ points, latest, step, steps }: History, speed: Pace['speed']): Pace['gaps'] {
  const recent = points.slice(-SPEED_REPORTS);
  const counted = recent.filter(({ report }) => !report.aside && (report.step ?? report.epoch) !== undefined);
  const clocks = (counted.length > 1 ? counted : recent).flatMap(({ report }) => report.clockMs ?? []);
  const timed = clocks
    .slice(1)
    .map((ms, index) => ms - (clocks[index] ?? ms))
    .filter((ms) => ms > 0);
  if (timed.length > 0) return { usualMs: median(timed), longestMs: Math.max(...timed) };
  if (!speed) return undefined;
  const strides = recent
    .slice(1)
    .map(({ walked }, index) => walked - (recent[index]?.walked ?? 0))
    .filter(Boolean);
  // A bar that is only ever seen complete, as with Keras's verbose=2, reports once an epoch.
  const onlyComplete = counted.every(({ report }) => report.step === report.steps);
  const stride =
    speed.of === 'epoch' ? 1 : onlyComplete ? (steps ?? 1) : strides.length > 0 ? median(strides) : 1;
  const usualMs = (stride / speed.perSecond) * 1000;
  // Validation and saving follow an epoch, often in silence.
  const pauseMs = step === steps ? (latest?.bar?.elapsedMs ?? 0) / 4 : 0;
  return { usualMs, longestMs: Math.max(usualMs, pauseMs) };
}

const isPlausible = (value: number): boolean => value <= Number.MAX_SAFE_INTEGER;

/** Only what the log's own rates and times support. */
export function paceOf(run: History): Pace {
  const found = speedOf(run);
  const speed = found && [found.perSecond, 1 / found.perSecond].every(isPlausible) ? found : undefined;
  const left = leftOf(run, speed);
  return { speed, left: left && isPlausible(left.ms) ? left : undefined, gaps: gapsOf(run, speed) };
}
