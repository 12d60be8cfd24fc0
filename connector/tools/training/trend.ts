import type { Point } from './history.ts';
import { direction } from './metric-names.ts';
import { median } from './pace.ts';

export interface Trend {
  verdict: 'improving' | 'flat' | 'worse';
  from: number;
  to: number;
  over: number;
  unit: 'step' | 'epoch' | 'report';
  /** The level at up to eight even intervals over that stretch. */
  outline: number[];
  /** Where the metric was first seen, if that is before the stretch. */
  earliest?: Point;
}

export interface Curve {
  unit: Trend['unit'];
  points: { x: number; y: number }[];
}

interface Sample {
  x: number;
  y: number;
  point: Point;
}

/** A smaller change is flat, however clean the curve. */
const LEAST_CHANGE = 0.01;
const STANDARD_ERRORS = 3;
const OUTLINE_POINTS = 8;
const CURVE_POINTS = 200;

function samplesOf(points: readonly Point[], name: string): { samples: Sample[]; unit: Trend['unit'] } {
  const finite = points.filter(({ report }) => Number.isFinite(report.metrics.get(name)));
  // A bar repeats its metrics on every redraw until they are next measured.
  const news = finite.filter(
    ({ report }, index) =>
      !report.bar ||
      index === finite.length - 1 ||
      report.metrics.get(name) !== finite[index - 1]?.report.metrics.get(name),
  );
  const span = (of: (point: Point) => number | undefined): number => {
    const [first, last] = [news[0], news.at(-1)];
    return first && last ? (of(last) ?? 0) - (of(first) ?? Infinity) : 0;
  };
  const unit =
    span(({ walked }) => walked) > 0 ? 'step' : span(({ epoch }) => epoch) > 0 ? 'epoch' : 'report';
  const samples = news.map((point, index) => ({
    x: unit === 'step' ? point.walked : unit === 'epoch' ? (point.epoch ?? 0) : index,
    y: point.report.metrics.get(name) ?? NaN,
    point,
  }));
  return { samples, unit };
}

const middle = (samples: readonly Sample[]): number => samples[Math.floor(samples.length / 2)]?.x ?? 0;
const level = (samples: readonly Sample[]): number => median(samples.map(({ y }) => y));

/** The standard deviation of one value, from its neighbours, so that neither slope nor spikes count. */
function noiseOf(samples: readonly Sample[]): number {
  const moves = samples.slice(1).map(({ y }, index) => y - (samples[index]?.y ?? y));
  const usual = median(moves);
  return 1.05 * median(moves.map((move) => Math.abs(move - usual)));
}

/** Compares the two ends of a stretch. `doubt` is how far apart noise alone could put them. */
function compare(samples: readonly Sample[]): { from: number; to: number; over: number; doubt: number } {
  const [start, end] = [samples[0]?.x ?? 0, samples.at(-1)?.x ?? 0];
  const reach = samples.length < 8 ? 0 : (end - start) / 5;
  const first = samples.filter(({ x }) => x <= start + reach);
  const last = samples.filter(({ x }) => x >= end - reach);
  const error = 1.25 * noiseOf(samples) * Math.sqrt(1 / first.length + 1 / last.length);
  return {
    from: level(first),
    to: level(last),
    over: middle(last) - middle(first),
    doubt: (samples.length < 8 ? 1 : STANDARD_ERRORS) * error,
  };
}

/** The level in each of `most` even intervals. */
function thinned(samples: readonly Sample[], most: number): Curve['points'] {
  if (samples.length <= most) return samples.map(({ x, y }) => ({ x, y }));
  const start = samples[0]?.x ?? 0;
  const width = ((samples.at(-1)?.x ?? 0) - start) / most;
  const parts = Array.from({ length: most }, (): Sample[] => []);
  for (const sample of samples)
    parts[Math.min(most - 1, Math.floor((sample.x - start) / width))]?.push(sample);
  return parts.filter(({ length }) => length > 0).map((part) => ({ x: middle(part), y: level(part) }));
}

/** A metric over all that was read, for a plot. `x` is 0 at its latest value. */
export function curveOf(points: readonly Point[], name: string): Curve {
  const { samples, unit } = samplesOf(points, name);
  const end = samples.at(-1)?.x ?? 0;
  return { unit, points: thinned(samples, CURVE_POINTS).map(({ x, y }) => ({ x: x - end, y })) };
}

/** Where a metric is heading now: over the later half of what was read, unless noise hides that. */
export function trendOf(points: readonly Point[], name: string): Trend | undefined {
  const { samples, unit } = samplesOf(points, name);
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last || samples.length < 3 || direction(name) === 0) return undefined;
  const half = samples.filter(({ x }, index) => x >= (first.x + last.x) / 2 || index >= samples.length - 5);
  let change = compare(half);
  const isHidden =
    Math.abs(change.to - change.from) <= change.doubt && change.doubt > 0.1 * Math.abs(change.to);
  if (isHidden) change = compare(samples);
  // A loss that has just blown up is too recent to move a median.
  const least = Math.min(...samples.slice(-3).map(({ y }) => y));
  const blewUp = direction(name) < 0 && change.to > 0 && least > 2 * change.to + 6 * noiseOf(half);
  if (blewUp) change = { ...change, to: least };
  const { from, to, over, doubt } = change;
  const moved = Math.abs(to - from) > Math.max(doubt, LEAST_CHANGE * Math.abs(from));
  const verdict = !moved ? 'flat' : (to - from) * direction(name) > 0 ? 'improving' : 'worse';
  const stretch = isHidden ? samples : half;
  const earliest = stretch.length < samples.length ? first.point : undefined;
  return {
    verdict,
    from,
    to,
    over,
    unit,
    outline: thinned(stretch, OUTLINE_POINTS).map(({ y }) => y),
    earliest,
  };
}
