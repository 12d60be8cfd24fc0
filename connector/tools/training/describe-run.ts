import { clip } from '../../../policy/redaction.ts';
import { ago, count, duration, number } from '../../calls/phrases.ts';
import { visible } from '../../system/terminal-text.ts';
import { isHeldOut } from './metric-names.ts';
import type { Metric, Run } from './read-run.ts';
import type { Trend } from './trend.ts';

const BLOCKS = '▁▂▃▄▅▆▇█';
const OTHER_METRICS = 8;
const QUOTE_WIDTH = 300;
const HEADING = { improving: ' and improving', flat: ', but flat', worse: ', but getting worse' };

/** Four significant digits, as people quote a loss. */
export function figure(value: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value < 0 ? '-inf' : 'inf';
  const magnitude = Math.abs(value);
  if (magnitude >= 1e12 || (magnitude > 0 && magnitude < 1e-3))
    return Number(value.toPrecision(4)).toExponential();
  return magnitude >= 1e4 ? number(value) : String(Number(value.toPrecision(magnitude >= 1 ? 5 : 4)));
}

function sparkline(levels: readonly number[]): string {
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  // A flat curve must look flat, so the scale never spans less than a tenth of the level.
  const range = Math.max(high - low, Math.abs(high) / 10) || 1;
  return levels.map((level) => BLOCKS[Math.round(((level - low) / range) * (BLOCKS.length - 1))]).join('');
}

function describeTrend({ verdict, from, to, over, unit, outline }: Trend): string {
  const percent = `${number((Math.abs(to - from) / from) * 100)}%`;
  const amount = from > 0 && to >= 0 && to < 10 * from ? percent : `from ${figure(from)}`;
  const change = verdict === 'flat' ? 'flat' : `${to < from ? 'down' : 'up'} ${amount}`;
  const span = Number.isInteger(over) ? count(over, unit) : `${figure(over)} ${unit}s`;
  return `${change} over the last ${span}  ${sparkline(outline)}`;
}

function describeMetric({ name, value, trend, lastFinite }: Metric): string {
  const now = `${visible(name)} ${figure(value)}`;
  if (trend) {
    const { earliest } = trend;
    const at = earliest && place(earliest).join(', ');
    const before = at ? ` (${figure(earliest.report.metrics.get(name) ?? NaN)} at ${at})` : '';
    return `${now}, ${describeTrend(trend)}${before}`;
  }
  if (!lastFinite) return now;
  const since = place({ step: lastFinite.turnedAtStep, epoch: lastFinite.turnedAtEpoch }).join(', ');
  return `${now}${since && ` since ${since}`} (${figure(lastFinite.value)} before)`;
}

function place({ step, steps, epoch, epochs }: Pick<Run, 'step' | 'steps' | 'epoch' | 'epochs'>): string[] {
  const counter = (name: string, value?: number, total?: number): string[] =>
    value === undefined
      ? []
      : [`${name} ${Number(value.toFixed(2))}${total === undefined ? '' : `/${total}`}`];
  return [...counter('epoch', epoch, epochs), ...counter('step', step, steps)];
}

/** `epoch 12/40, step 637/1000, 20.0 it/s, about 24 min left` */
export function describeProgress(run: Run): string {
  const { speed, left, state, metrics } = run;
  const parts = place(run);
  if (speed && state === 'running') {
    const { perSecond, of } = speed;
    if (of === 'epoch')
      parts.push(
        perSecond > 1 ? `${perSecond.toFixed(1)} epochs/s` : `${duration(1000 / perSecond)} an epoch`,
      );
    else parts.push(perSecond >= 1 ? `${perSecond.toFixed(1)} it/s` : `${(1 / perSecond).toFixed(1)} s/it`);
  }
  if (left && left.ms > 0 && state === 'running') {
    const until = { end: '', epoch: ' in this epoch', count: ` to step ${run.steps}` }[left.until];
    parts.push(`about ${duration(left.ms)} left${until}`);
  }
  return parts.join(', ') || (metrics.length > 0 ? 'The log counts no steps or epochs.' : '');
}

function running({ metrics: [main, ...others] }: Run): string {
  const verdict = main?.trend?.verdict;
  const broken = others.find(
    ({ name, value }) => /loss/i.test(name) && !/best|min/i.test(name) && !Number.isFinite(value),
  );
  const heldOut = others.find(({ name, trend }) => isHeldOut(name) && trend?.verdict === 'worse');
  const worry = broken
    ? `${visible(broken.name)} is ${figure(broken.value)}`
    : heldOut && verdict !== 'worse' && `${visible(heldOut.name)} is getting worse`;
  return `Training is running${verdict ? HEADING[verdict] : ''}${worry ? `; ${worry}` : ''}.`;
}

export function verdictOf(run: Run): string {
  const silence = duration(run.silentMs);
  // With no total in the log, a run that is done looks like one that hangs.
  const stopped = (run.steps ?? run.epochs) === undefined ? 'ended' : 'was stopped';
  switch (run.state) {
    case 'running':
      return running(run);
    case 'starting':
      return 'Training is starting again, and has reported no step yet.';
    case 'finished':
      return 'Training has finished.';
    case 'stalled':
      return `Training has stalled or ${stopped}: no progress for ${silence}, though it reported about every ${duration(Math.max(1000, run.gaps?.usualMs ?? 0))}.`;
    case 'quiet':
      return `Training may have stalled or stopped: no progress for ${silence}, and the log has no times to judge its pace by.`;
    case 'ended':
      return `Training has probably finished: silent for ${silence} at the end of its steps, though the log does not say that they were the last.`;
    case 'nan':
      return `Training has diverged: the loss is ${Math.abs(run.metrics[0]?.value ?? 0) === Infinity ? 'inf' : 'NaN'}.`;
    case 'memory':
      return 'Training ran out of memory and stopped.';
    case 'crashed':
      return 'Training crashed.';
    case 'killed':
      return /Killed/.test(run.ending?.line ?? '')
        ? 'Training was killed, as happens when the PC runs short of RAM.'
        : 'Training was killed by a signal.';
    case 'interrupted':
      return 'Training was interrupted from the keyboard.';
  }
}

/** The verdict and the file, on one line. */
export function headline(run: Run): string {
  return `${verdictOf(run)} ${visible(run.shown)}, written ${ago(run.modifiedMs)}`;
}

const quote = (line: string): string => visible(clip(line.trim(), QUOTE_WIDTH));

export function describeRun(run: Run): string[] {
  // All that the log holds is of the run before.
  if (run.state === 'starting') return [headline(run)];
  const { metrics, ending, survived } = run;
  const own = metrics
    .filter(({ trend, lastFinite }, index) => index === 0 || trend || lastFinite)
    .slice(0, 4);
  const others = metrics.filter((metric) => !own.includes(metric));
  const more =
    others.length > OTHER_METRICS ? [`${number(others.length - OTHER_METRICS)} more in the log`] : [];
  return [
    headline(run),
    ending && ending.cause !== 'finished' && quote(ending.line),
    ending?.frame && `in ${quote(ending.frame)}`,
    describeProgress(run),
    ...own.map(describeMetric),
    [...others.slice(0, OTHER_METRICS).map(describeMetric), ...more].join(', '),
    survived && survived.cause !== 'finished' && `It went on after: ${quote(survived.line)}`,
    run.isSnapshot &&
      run.state !== 'finished' &&
      'This file is saved only with a checkpoint, so the run may be further on.',
  ].filter((line): line is string => typeof line === 'string' && line !== '');
}
