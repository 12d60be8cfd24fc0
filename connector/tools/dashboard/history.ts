import { freemem, totalmem } from 'node:os';
import type { Programs } from '../../system/programs.ts';
import type { Machine } from '../machine/machine.ts';
import { attempt } from '../machine/probe.ts';
import { type Level, readLevels } from './gauges.ts';
import type { PcHistory, Sample } from './readings.ts';

const KEPT_MS = 3_600_000;
const TICK_MS = 30_000;
/** Samples older than this are thinned to one a tick. */
const DENSE_MS = 300_000;
const CLOSEST_MS = 1000;

/**
 * The last hour of the PC's gauges. What Node itself can read is always sampled. Disks and GPUs,
 * which a probe can wake from their sleep, are sampled only for an hour after somebody looked.
 */
export class History {
  readonly #machine: Machine;
  readonly #programs: Programs;
  readonly #series = new Map<string, Sample[]>();
  readonly #closing = new AbortController();
  readonly #timer = setInterval(() => void attempt(this.#tick()), TICK_MS).unref();
  #lookedAt = -Infinity;

  constructor(machine: Machine, programs: Programs) {
    this.#machine = machine;
    this.#programs = programs;
  }

  async read(signal: AbortSignal): Promise<Pick<PcHistory, 'at' | 'problems' | 'gauges'>> {
    this.#lookedAt = performance.now();
    const levels = await readLevels(this.#machine, this.#programs, signal);
    this.#record(levels);
    return {
      at: Date.now(),
      problems: levels.flatMap(({ problems }) => problems),
      gauges: levels.map(({ name, series = name, percent, caption, problems }) => ({
        name,
        percent,
        caption,
        hasProblem: problems.length > 0,
        samples: this.#series.get(series) ?? [],
      })),
    };
  }

  close(): void {
    clearInterval(this.#timer);
    this.#closing.abort();
  }

  async #tick(): Promise<void> {
    const { signal } = this.#closing;
    if (performance.now() - this.#lookedAt < KEPT_MS)
      return this.#record(await readLevels(this.#machine, this.#programs, signal));
    // On macOS, Node counts the file cache as used.
    const memory = process.platform === 'darwin' ? undefined : 100 - (freemem() / totalmem()) * 100;
    const { busyPercent } = await this.#machine.cpu(signal);
    this.#record([
      { name: 'CPU', percent: busyPercent },
      { name: 'Memory', percent: memory },
    ]);
  }

  #record(levels: readonly Pick<Level, 'name' | 'series' | 'percent'>[]): void {
    const now = Date.now();
    for (const { name, series = name, percent } of levels) {
      if (percent === undefined) continue;
      const kept: Sample[] = [];
      for (const sample of this.#series.get(series) ?? []) {
        const age = now - sample[0];
        const gap = sample[0] - (kept.at(-1)?.[0] ?? -Infinity);
        if (age >= 0 && age <= KEPT_MS && (age < DENSE_MS || gap >= TICK_MS * 0.9)) kept.push(sample);
      }
      if (now - (kept.at(-1)?.[0] ?? 0) >= CLOSEST_MS) kept.push([now, Math.round(percent * 10) / 10]);
      this.#series.set(series, kept);
    }
  }
}
