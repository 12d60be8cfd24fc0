import type { Entry, Report } from './entry.ts';

export type Field = readonly [name: string, value: number, total?: number];

const STEP =
  /^(?:(?:train|trainer|training)[_/])?_?(?:global_?step|current_steps?|steps?|iter|iters|iteration|iter_num|it|batch|batch_idx|update|num_updates|episode)$/;
const EPOCH = /^(?:(?:train|trainer)[_/])?(?:epoch|ep|current_epoch)$/;
const STEPS = /^(?:(?:max|total|num|n)_(?:train_|training_|optimization_)?(?:steps|iters|iterations))$/;
const EPOCHS = /^(?:(?:max|total|num|n)_(?:train_)?)?epochs$/;
const CLOCK = /^_?(?:timestamp|time|wall_time|ts|date|datetime|created_at)$/;
const SPEED = /^(?:train[_/])?(?:it|iters?|steps?)(?:\/|_per_)(?:s|sec|second)$/;
const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const ISO_TIME = /(\d{4})[-/](\d\d)[-/](\d\d)[T _](\d\d:\d\d:\d\d)(?:[.,](\d{1,3}))?/;
const MAX_METRICS = 200;

export const isStep = (name: string): boolean => STEP.test(name.toLowerCase());
export const isEpoch = (name: string): boolean => EPOCH.test(name.toLowerCase());
export const isTotal = (name: string): boolean =>
  STEPS.test(name.toLowerCase()) || EPOCHS.test(name.toLowerCase());

/** A number as Python, JSON or a spreadsheet writes it, with NaN and the infinities. */
export function numberIn(text: string): number | undefined {
  if (NUMBER.test(text)) return Number(text);
  if (/^[-+]?nan$/i.test(text)) return NaN;
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return undefined;
}

/** The first year-first date and time in `text`, in seconds. */
export function secondsIn(text: string): number | undefined {
  const [, year, month, day, time, fraction = '0'] = ISO_TIME.exec(text) ?? [];
  const ms = time ? Date.parse(`${year}-${month}-${day}T${time}.${fraction}Z`) : NaN;
  return Number.isNaN(ms) ? undefined : ms / 1000;
}

/** A time since 1970 in seconds or milliseconds, if the number can be one. */
export function clockMsOf(value: number): number | undefined {
  if (!(value > 1e9 && value < 1e13)) return undefined;
  return value > 1e11 ? value : value * 1000;
}

/** Sorts named numbers into counters, totals, the clock and metrics. */
export function reportOf(fields: Iterable<Field>): Report {
  const report: Report = { kind: 'report', metrics: new Map() };
  for (const [name, value, total] of fields) {
    const lower = name.toLowerCase();
    const isCount = Number.isFinite(value) && value >= 0;
    if (STEP.test(lower)) {
      // `batch=32` beside a step is the size of a batch.
      const outranks = lower.endsWith('step') && (report.steps === undefined || total !== undefined);
      if (isCount && (report.step === undefined || outranks)) {
        report.step = value;
        report.steps = total ?? report.steps;
      }
    } else if (EPOCH.test(lower)) {
      if (isCount) report.epoch ??= value;
      report.epochs ??= total;
    } else if (STEPS.test(lower)) {
      if (isCount && value > 0) report.steps = value;
    } else if (EPOCHS.test(lower)) {
      if (isCount && value > 0) report.epochs = value;
    } else if (SPEED.test(lower)) {
      if (isCount && value > 0) report.perSecond = value;
    } else if (CLOCK.test(lower) && clockMsOf(value) !== undefined) {
      report.clockMs = clockMsOf(value);
    } else if (report.metrics.size < MAX_METRICS) report.metrics.set(name, value);
  }
  return report;
}

/** A record of named numbers as an entry. Hugging Face ends a run with one that holds `train_runtime`. */
export function entryOf(report: Report): Entry {
  return report.metrics.has('train_runtime') || report.metrics.has('train/train_runtime')
    ? { kind: 'ending', cause: 'finished', line: '' }
    : report;
}

/** The numbers in a parsed JSON value. Nested names are joined, as in `train/loss`. */
export function* fieldsOfJson(value: unknown, name = '', depth = 0): Generator<Field> {
  if (typeof value === 'number') yield [name, value];
  else if (typeof value === 'string') {
    const found = CLOCK.test(name) ? (secondsIn(value) ?? numberIn(value)) : numberIn(value);
    if (found !== undefined) yield [name, found];
  } else if (typeof value === 'object' && value !== null && !Array.isArray(value) && depth < 3) {
    const prefix = /^(?:|metrics|logs?|data|values|scalars|extra)$/.test(name) ? '' : `${name}/`;
    for (const [key, inner] of Object.entries(value)) yield* fieldsOfJson(inner, prefix + key, depth + 1);
  }
}

/** JSON as Python writes it, with bare NaN and Infinity. Undefined if it is not that. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(/(?<=[:,[] ?)(?:NaN|-?Infinity)(?=\s*[,}\]])/g, '"$&"'));
  } catch {
    return undefined;
  }
}

/** A record that a column or field marks as validation, with the metrics renamed to say so. */
export function heldOut(report: Report): Report {
  const metrics = [...report.metrics].map(([name, value]): [string, number] => [
    /^(?:val|eval|test|dev)/i.test(name) ? name : `val_${name}`,
    value,
  ]);
  return { ...report, metrics: new Map(metrics), aside: true };
}
