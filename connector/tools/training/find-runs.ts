import { statSync } from 'node:fs';
import { dirname, extname, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { PathGuard, SharedPath } from '../../../policy/path-guard.ts';
import { Refusal } from '../../../policy/refusal.ts';
import type { CallContext } from '../../calls/tool.ts';
import { findFiles } from '../files/walk.ts';
import { GLANCE, readRun, type Run } from './read-run.ts';
import { writtenFiles } from './written-files-linux.ts';

export interface FoundRun {
  path: SharedPath;
  run: Run;
}

export interface Found {
  /** Those that are under way first, then the most recent. */
  runs: FoundRun[];
  /** Whether a limit of time or number left files unseen. */
  cut: boolean;
}

const WALK = {
  globs: [
    '*.log',
    '*.out',
    '*.err',
    '*.jsonl',
    '*.ndjson',
    '*.csv',
    '*.tsv',
    '*log*.txt',
    '*train*.txt',
    '*out*.txt',
    '*results*.txt',
    '*log*.json',
    '*metrics*.json',
    '*tfevents*',
    'trainer_state.json',
  ],
  skip: [
    'node_modules',
    'site-packages',
    '.git',
    '.venv',
    '.cache',
    '__pycache__',
    'conda-meta',
    'miniconda3',
    'anaconda3',
    'miniforge3',
  ],
  // Logs are nearly always among the ignored files.
  includeIgnored: true,
  timeMs: 2000,
};
const LOOK_MS = 1500;
const MAX_RUNS = 8;
const SAME_TIME_MS = 120_000;

export const sharedRoots = (guard: PathGuard): SharedPath[] =>
  guard
    .roots()
    .flatMap((root) => guard.tryClear(root) ?? [])
    .filter(({ isFolder }) => isFolder);

export const isLive = ({ state }: Run): boolean => state === 'running' || state === 'starting';

/** The open files of processes. Only Linux tells them cheaply. */
export async function writersOf(guard: PathGuard, timeMs?: number): Promise<Map<string, number>> {
  return process.platform === 'linux' ? writtenFiles(guard, timeMs) : new Map();
}

function modifiedMs({ real }: SharedPath): number {
  try {
    return statSync(real).mtimeMs;
  } catch {
    return 0;
  }
}

async function trainingIn(path: SharedPath): Promise<Run | undefined> {
  try {
    const glance = await readRun(path, GLANCE);
    // A bare bar may have its losses further back.
    const run = glance && (glance.isTraining || glance.speed) ? await readRun(path) : undefined;
    return run?.isTraining ? run : undefined;
  } catch (error) {
    // A binary, vanished or unreadable file that nobody asked for by name.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const outputFolder = ({ real }: SharedPath): string | undefined =>
  real.endsWith('trainer_state.json') ? dirname(real).replace(/[\\/]checkpoint-\d+$/, '') : undefined;

/** One run often writes a log, a table and an event file, which then end on the same loss at the same time. */
function isSameRun(a: FoundRun, b: FoundRun): boolean {
  const [first, second] = [a.run.metrics[0]?.value ?? NaN, b.run.metrics[0]?.value ?? NaN];
  return (
    extname(a.path.real) !== extname(b.path.real) &&
    a.run.step === b.run.step &&
    Math.abs(first - second) <= 1e-3 * Math.abs(first) &&
    Math.abs(a.run.modifiedMs - b.run.modifiedMs) < SAME_TIME_MS
  );
}

/** A log that shows how a run ended, or its speed, says more than a table of the same run. */
const detail = ({ run }: FoundRun): number => (run.ending ? 4 : 0) + (run.left ? 2 : 0) + (run.speed ? 1 : 0);

/** The training runs under some folders, among the files that were written last. */
export async function findRuns(folders: readonly SharedPath[], context: CallContext): Promise<Found> {
  const [written, ...walks] = await Promise.all([
    writersOf(context.guard),
    ...folders.map((folder) => findFiles(folder, WALK, context)),
  ]);
  const held = [...written.keys()]
    .filter((path) => folders.some(({ real }) => path.startsWith(real.endsWith(sep) ? real : real + sep)))
    .flatMap((path) => context.guard.tryClear(path) ?? []);
  const files = new Map([...held, ...walks.flatMap((walk) => walk.files)].map((path) => [path.real, path]));
  const newestFirst = [...files.values()]
    .map((path) => ({ path, ms: modifiedMs(path) }))
    .sort((a, b) => b.ms - a.ms);

  const runs: FoundRun[] = [];
  let cut = walks.some((walk) => walk.cut);
  const deadline = performance.now() + LOOK_MS;
  for (const { path } of newestFirst) {
    if (runs.length >= MAX_RUNS || performance.now() > deadline) {
      cut = true;
      break;
    }
    // Keras writes a second event file for each run.
    if (/[\\/]validation[\\/]events\.out/.test(path.real) && files.size > 1) continue;
    const output = outputFolder(path);
    if (output && runs.some((other) => outputFolder(other.path) === output)) continue;
    await setImmediate(undefined, { signal: context.signal });
    const run = await trainingIn(path);
    if (!run) continue;
    const found = { path, run };
    const twin = runs.find((other) => isSameRun(other, found));
    if (!twin) runs.push(found);
    else if (detail(found) > detail(twin)) runs[runs.indexOf(twin)] = found;
  }
  return { runs: runs.sort((a, b) => Number(isLive(b.run)) - Number(isLive(a.run))), cut };
}
