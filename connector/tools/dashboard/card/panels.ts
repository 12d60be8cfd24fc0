import { element } from '../../../cards/element.ts';
import type { Gauge, PcHistory, TrainingRun } from '../readings.ts';
import { plot, type Point } from './plot.ts';

const MINUTE_MS = 60_000;
/** Three missed samples: the PC slept, or nobody looked. */
const GAP_MS = 90_000;

/** The minutes that all gauges span, so that their plots line up. */
export function minutesOf({ at, gauges }: PcHistory): number {
  const oldest = Math.min(at, ...gauges.map(({ samples }) => samples[0]?.[0] ?? at));
  return Math.max(1, Math.ceil((at - oldest) / MINUTE_MS - 0.1));
}

export function gaugePanel(
  { name, percent, caption, hasProblem, samples }: Gauge,
  pc: PcHistory,
): HTMLElement {
  const minutes = minutesOf(pc);
  const from = pc.at - minutes * MINUTE_MS;
  const stretches: Point[][] = [];
  for (const [x, y] of samples.filter(([at]) => at >= from)) {
    const last = stretches.at(-1);
    if (last && x - (last.at(-1)?.x ?? 0) < GAP_MS) last.push({ x, y });
    else stretches.push([{ x, y }]);
  }
  const peak = Math.round(Math.max(0, ...samples.map(([, value]) => value)));
  const value = percent === undefined ? '–' : `${Math.round(percent)}%`;
  return element(
    'section',
    { class: `gauge ${hasProblem ? 'bad' : ''}`, 'aria-label': name },
    element('div', { class: 'row' }, element('h2', {}, name), element('strong', {}, value)),
    element('p', {}, caption),
    plot(stretches, [from, pc.at], [0, 100], `At most ${peak}% in the last ${minutes} min`),
  );
}

const tick = (value: number): string => String(Number(value.toPrecision(3)));

function curveFigure({ name, unit, points }: NonNullable<TrainingRun['curve']>): HTMLElement | undefined {
  const [first] = points;
  if (!first || points.length < 2) return undefined;
  const values = points.map(({ y }) => y);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // A flat curve must look flat, so the scale never spans less than a tenth of the level.
  const top = Math.max(high, low + Math.abs(low) / 10);
  const span = Number((-first.x).toFixed(1)).toLocaleString('en');
  const labels = (kind: string, ...texts: string[]): HTMLElement =>
    element('div', { class: kind, 'aria-hidden': 'true' }, ...texts.map((text) => element('span', {}, text)));
  return element(
    'figure',
    {},
    labels('y', tick(top), tick((top + low) / 2), tick(low)),
    plot(
      [points],
      [first.x, 0],
      [low, top],
      `${name} from ${tick(first.y)} to ${tick(values.at(-1) ?? low)} over ${span} ${unit}s`,
    ),
    labels('x', `${span} ${unit}${span === '1' ? '' : 's'} ago`, 'latest'),
  );
}

export function runPanel({ path, verdict, mood, progress, curve }: TrainingRun): HTMLElement {
  return element(
    'section',
    { class: `run ${mood}`, 'aria-label': 'Training' },
    element(
      'div',
      { class: 'row' },
      element('h2', {}, verdict),
      curve && element('strong', {}, element('small', {}, `${curve.name} `), curve.latest),
    ),
    element('p', {}, progress),
    curve && curveFigure(curve),
    element('p', { class: 'path' }, path),
  );
}
