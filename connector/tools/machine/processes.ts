import { setImmediate as nextTurn } from 'node:timers/promises';
import { shownCommand, shownName } from './command-line.ts';
import type { Platform, ProcessEntry, ProcessIdentity } from './platform.ts';
import { Sampler, SHORTEST_MS } from './sampler.ts';

export interface Process extends ProcessEntry {
  /** Present use, where 100 is one core. Undefined when it was not measured or the system does not tell. */
  cpuPercent?: number | undefined;
}

/** A process with its name and command line, both redacted. */
export interface NamedProcess extends Process {
  name: string;
  command: string;
  uid: number | undefined;
}

export interface Measured {
  processes: Process[];
  /** The period over which CPU use was measured. */
  ms: number;
}

function cpuPercent(now: ProcessEntry, before: ProcessEntry | undefined, ms: number): number | undefined {
  if (now.cpuMs === undefined || ms <= 0) return undefined;
  if (before?.startId === now.startId)
    return before.cpuMs === undefined ? undefined : (Math.max(0, now.cpuMs - before.cpuMs) / ms) * 100;
  // It started within the period, so all its time is recent.
  const age = now.startedAt === undefined ? ms : Date.now() - now.startedAt;
  return (now.cpuMs / Math.max(age, SHORTEST_MS)) * 100;
}

export class Processes {
  readonly #platform: Platform;
  readonly #sampler: Sampler<ProcessEntry[]>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#sampler = new Sampler((signal) => platform.processes(signal));
  }

  /** Every process, without CPU use and so without a wait. */
  async list(signal: AbortSignal): Promise<Process[]> {
    return (await this.#platform.processes(signal)).value;
  }

  /** False once it has ended, even if its parent has not noticed or another process has its pid. */
  async isAlive({ pid, startId }: ProcessIdentity, signal: AbortSignal): Promise<boolean> {
    const found = (await this.list(signal)).find((entry) => entry.pid === pid);
    return found?.startId === startId && found.condition !== 'zombie';
  }

  /** Every process with its present CPU use. */
  async measure(signal: AbortSignal): Promise<Measured> {
    const { before, now, ms } = await this.#sampler.measure(signal);
    const earlier = new Map(before.map((entry) => [entry.pid, entry]));
    const processes = now.map((entry) =>
      Object.assign(entry, { cpuPercent: cpuPercent(entry, earlier.get(entry.pid), ms) }),
    );
    return { processes, ms };
  }
}

/** Reads command lines, which costs more than the list: pass only the processes that need one. */
export async function named(processes: readonly Process[]): Promise<NamedProcess[]> {
  const result: NamedProcess[] = [];
  for (const entry of processes) {
    const launch = await entry.launch();
    result.push({
      ...entry,
      name: shownName(entry.rawName, launch),
      command: shownCommand(launch),
      uid: launch.uid,
    });
    if (result.length % 200 === 0) await nextTurn();
  }
  return result;
}

/** Those whose redacted name or command line holds `text`, in any case. */
export function matching(processes: readonly NamedProcess[], text: string): NamedProcess[] {
  const wanted = text.toLowerCase();
  return processes.filter(({ name, command }) => `${name}\n${command}`.toLowerCase().includes(wanted));
}

export function ranked<T extends Process>(processes: readonly T[], by: 'cpu' | 'memory'): T[] {
  const cpu = (entry: T): number => (by === 'cpu' ? (entry.cpuPercent ?? -1) : 0);
  return processes.toSorted((a, b) => cpu(b) - cpu(a) || b.memoryBytes - a.memoryBytes || a.pid - b.pid);
}

/** Windows keeps the pid of a parent that has ended, and may give that pid to a newer process. */
export function isChild(child: Process, parent: Process): boolean {
  if (child.parentPid !== parent.pid || child.pid === parent.pid) return false;
  return (child.startedAt ?? Infinity) >= (parent.startedAt ?? 0);
}

/** Children, then their children, and so on. */
export function descendants(root: Process, processes: readonly Process[]): Process[] {
  const byParent = new Map<number, Process[]>();
  for (const entry of processes) {
    const siblings = byParent.get(entry.parentPid);
    if (siblings) siblings.push(entry);
    else byParent.set(entry.parentPid, [entry]);
  }
  const found = new Map([[root.pid, root]]);
  for (const parent of found.values()) {
    for (const child of byParent.get(parent.pid) ?? [])
      if (isChild(child, parent)) found.set(child.pid, child);
  }
  return [...found.values()].slice(1);
}

/** Those of `some` that still run in `all`, a later list. A reused id is another process. */
export function survivors<T extends Pick<Process, 'pid' | 'startId'>>(
  some: readonly T[],
  all: readonly Process[],
): T[] {
  const living = new Map(
    all.filter(({ condition }) => condition !== 'zombie').map(({ pid, startId }) => [pid, startId]),
  );
  return some.filter(({ pid, startId }) => living.get(pid) === startId);
}
