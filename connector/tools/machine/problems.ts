import { count, size } from '../../calls/phrases.ts';
import type { CpuLoad } from './machine.ts';
import type { Battery, Disk, Gpu, Memory, Service, Space } from './platform.ts';
import { diskName, firstOf, label, period } from './wording.ts';

const GB = 2 ** 30;
/** Desktop cards aim for about 83 °C and laptops for 87 °C under full load. */
export const HOT_CELSIUS = 88;

/** As df counts it: without the space that is kept for the system. */
export function usedPercent({ usedBytes, freeBytes }: Space): number {
  return (usedBytes / (usedBytes + freeBytes)) * 100;
}

export function diskProblems({ mount, space: { value: space } }: Disk): string[] {
  if (!space) return [];
  const used = usedPercent(space);
  // A tenth of a large disk is still plenty.
  if (used >= 98 || (used >= 90 && space.freeBytes < 100 * GB)) {
    const state = space.freeBytes === 0 ? 'full' : 'nearly full';
    return [`disk ${diskName(mount)} is ${state} (${Math.floor(used)}%, ${size(space.freeBytes)} free)`];
  }
  const inodes = space.inodesUsedPercent ?? 0;
  return inodes >= 95
    ? [`disk ${diskName(mount)} has room for few more files (${Math.floor(inodes)}% of inodes used)`]
    : [];
}

export function memoryProblems(memory: Memory): string[] {
  const share = memory.availableBytes / memory.totalBytes;
  const left = `${size(memory.availableBytes)} available`;
  if (share < 0.07) return [`memory is nearly used up (${left})`];
  if (memory.underPressure) return [`memory is under pressure (${left})`];
  // Swap stays full long after a shortage, so by itself it is no problem.
  const swapFull = !memory.swapGrows && memory.swapUsedBytes > memory.swapBytes * 0.9;
  return swapFull && share < 0.2 ? [`swap is nearly full and memory is low (${left})`] : [];
}

export function cpuProblems({ busyPercent, ms }: CpuLoad): string[] {
  return busyPercent >= 90 ? [`the CPU is saturated (${Math.round(busyPercent)}% over ${period(ms)})`] : [];
}

export function gpuProblems({ index, celsius, slowedByHeat }: Gpu): string[] {
  const degrees = celsius === undefined ? '' : ` (${Math.round(celsius)} °C)`;
  if (slowedByHeat) return [`GPU ${index} is hot and slowing down${degrees}`];
  return (celsius ?? 0) >= HOT_CELSIUS ? [`GPU ${index} is hot${degrees}`] : [];
}

export function batteryProblems({ percent, discharging }: Battery): string[] {
  return discharging && percent <= 20 ? [`the battery is low (${Math.round(percent)}%, not plugged in)`] : [];
}

export function serviceProblems(failed: readonly Service[]): string[] {
  const names = failed.map(({ name }) => label(name));
  return names.length > 0 ? [`${count(names.length, 'service')} failed (${firstOf(names, 3)})`] : [];
}
