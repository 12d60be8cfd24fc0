import { Refusal } from '../../../policy/refusal.ts';
import { count, size } from '../../calls/phrases.ts';
import type { Programs } from '../../system/programs.ts';
import { readGpus } from '../machine/gpus.ts';
import type { Machine } from '../machine/machine.ts';
import type { Disk, Gpu, Memory } from '../machine/platform.ts';
import { attempt } from '../machine/probe.ts';
import * as rules from '../machine/problems.ts';
import { diskName, label, phrase, portion } from '../machine/wording.ts';

/** One gauge at one moment. */
export interface Level {
  name: string;
  /** What its samples are kept under, where the name can come to mean something else. */
  series?: string;
  percent?: number | undefined;
  caption: string;
  problems: readonly string[];
}

function memoryLevel(memory: Memory): Level {
  const used = memory.totalBytes - memory.availableBytes;
  const percent = (used / memory.totalBytes) * 100;
  return {
    name: 'Memory',
    percent,
    caption: portion(used, memory.totalBytes),
    problems: rules.memoryProblems(memory),
  };
}

/** The disk that is most in need, or else the fullest. */
function diskLevel(disks: readonly Disk[]): Level {
  const levels = disks.flatMap((disk) => {
    const space = disk.space.value;
    if (!space) return [];
    const caption = `${size(space.freeBytes)} free on ${diskName(disk.mount)}`;
    const problems = rules.diskProblems(disk);
    return [
      { name: 'Disk', series: `Disk ${disk.mount}`, percent: rules.usedPercent(space), caption, problems },
    ];
  });
  const [worst] = levels.toSorted((a, b) => b.problems.length - a.problems.length || b.percent - a.percent);
  if (!worst) throw new Refusal('No disk could be read.');
  return { ...worst, problems: levels.flatMap(({ problems }) => problems) };
}

function gpuLevel(gpu: Gpu, _: number, all: readonly Gpu[]): Level {
  const { index, busyPercent, usedBytes, totalBytes, celsius } = gpu;
  const caption = phrase(
    usedBytes !== undefined && totalBytes !== undefined && portion(usedBytes, totalBytes),
    celsius !== undefined && `${Math.round(celsius)} °C`,
  );
  const name = all.length > 1 ? `GPU ${index}` : 'GPU';
  return {
    name,
    percent: busyPercent,
    caption: caption || label(gpu.name),
    problems: rules.gpuProblems(gpu),
  };
}

async function orUnknown(name: string, probe: Promise<Level | Level[]>): Promise<Level[]> {
  const { value, unknown } = await attempt(probe);
  return [value ?? { name, caption: label(unknown, 200), problems: [] }].flat();
}

export async function readLevels(
  machine: Machine,
  programs: Programs,
  signal: AbortSignal,
): Promise<Level[]> {
  const { platform } = machine;
  // First and alone, or it would measure the programs that the other probes start.
  const cpu = await orUnknown(
    'CPU',
    machine.cpu(signal).then((load) => ({
      name: 'CPU',
      percent: load.busyPercent,
      caption: count(load.cores, 'core'),
      problems: rules.cpuProblems(load),
    })),
  );
  const others = await Promise.all([
    orUnknown('Memory', platform.memory(signal).then(memoryLevel)),
    orUnknown('Disk', platform.disks(signal).then(diskLevel)),
    orUnknown(
      'GPU',
      readGpus(programs, signal, platform).then((gpus) => gpus.map(gpuLevel)),
    ),
  ]);
  return [...cpu, ...others.flat()];
}
