import { loadavg, release, type, uptime } from 'node:os';
import { Refusal } from '../../../policy/refusal.ts';
import { count, duration, size } from '../../calls/phrases.ts';
import { text, type Result } from '../../calls/result.ts';
import type { CallContext } from '../../calls/tool.ts';
import { describeGpu, readGpus } from './gpus.ts';
import type { CpuLoad, Machine } from './machine.ts';
import type { Battery, Disk, Gpu, Memory, Service } from './platform.ts';
import { attempt, type Reading } from './probe.ts';
import * as rules from './problems.ts';
import { named, ranked } from './processes.ts';
import { diskName, firstOf, label, period, phrase, portion } from './wording.ts';

/** One subject of the status: what is wrong with it, what could not be read, and the evidence. */
interface Section {
  problems?: readonly string[];
  unknown?: readonly string[];
  lines: readonly string[];
}

const MOST_DISKS = 8;
const MOST_PROCESSES = 4;

async function section<T>(
  subject: string,
  probe: Promise<T>,
  report: (value: T) => Section,
): Promise<Section> {
  const reading: Reading<Section> = await attempt(probe.then(report));
  return reading.value ?? { unknown: [subject], lines: [`${subject}: unknown. ${reading.unknown}`] };
}

function cpuSection(cpu: CpuLoad): Section {
  // Windows has no load average, and Node gives zeros there.
  const load =
    process.platform !== 'win32' &&
    `load ${loadavg()
      .map((value) => value.toFixed(1))
      .join(' ')}`;
  const busy = `${Math.round(cpu.busyPercent)}% of ${count(cpu.cores, 'core')} over ${period(cpu.ms)}`;
  return { problems: rules.cpuProblems(cpu), lines: [`CPU: ${phrase(busy, load)}`] };
}

function memorySection(memory: Memory): Section {
  const { totalBytes, availableBytes, swapBytes, swapUsedBytes } = memory;
  const swap = swapBytes > 0 ? `swap ${portion(swapUsedBytes, swapBytes)}` : 'no swap';
  return {
    problems: rules.memoryProblems(memory),
    lines: [`Memory: ${portion(totalBytes - availableBytes, totalBytes)} used, ${swap}`],
  };
}

function diskLine({ mount, space: { value, unknown } }: Disk): string {
  if (!value) return `Disk ${diskName(mount)}: unknown. ${unknown}`;
  const total = size(value.usedBytes + value.freeBytes);
  return `Disk ${diskName(mount)}: ${Math.floor(rules.usedPercent(value))}% of ${total} used, ${size(value.freeBytes)} free`;
}

function diskSection(disks: readonly Disk[]): Section {
  if (disks.length === 0) throw new Refusal('No writable disk was found.');
  const urgency = (disk: Disk): number => (disk.space.value ? rules.diskProblems(disk).length * 2 : 1);
  const sorted = disks.toSorted((a, b) => urgency(b) - urgency(a));
  const rest = sorted.length - MOST_DISKS;
  return {
    problems: sorted.flatMap(rules.diskProblems),
    unknown: sorted.filter(({ space }) => !space.value).map(({ mount }) => `Disk ${diskName(mount)}`),
    lines: [
      ...sorted.slice(0, MOST_DISKS).map(diskLine),
      ...(rest > 0 ? [`${count(rest, 'more disk')} checked`] : []),
    ],
  };
}

function gpuSection(gpus: readonly Gpu[]): Section {
  const lines = gpus.map((gpu) => `${describeGpu(gpu)} (${label(gpu.name)})`);
  return { problems: gpus.flatMap(rules.gpuProblems), lines: lines.length > 0 ? lines : ['GPU: none found'] };
}

function batterySection(battery: Battery | undefined): Section {
  if (!battery) return { lines: [] };
  return {
    problems: rules.batteryProblems(battery),
    lines: [
      `Battery: ${Math.round(battery.percent)}%, ${battery.discharging ? 'not plugged in' : 'plugged in'}`,
    ],
  };
}

function serviceSection(failed: readonly Service[] | undefined): Section {
  if (!failed) return { lines: ['Services: not checked, as this PC does not run systemd'] };
  const state = failed.length > 0 ? `${failed.length} failed; get_service_status says why` : 'none failed';
  return { problems: rules.serviceProblems(failed), lines: [`Services: ${state}`] };
}

async function busiest(machine: Machine, signal: AbortSignal): Promise<string[]> {
  const { processes, ms } = await machine.processes.measure(signal);
  const active = processes.filter(({ cpuPercent = 0 }) => cpuPercent >= 1);
  const byCpu = await named(ranked(active, 'cpu').slice(0, MOST_PROCESSES));
  const byMemory = await named(ranked(processes, 'memory').slice(0, MOST_PROCESSES));
  const cpu = byCpu.map(
    ({ name, pid, cpuPercent = 0 }) => `${label(name, 40)} (pid ${pid}) ${Math.round(cpuPercent)}%`,
  );
  const memory = byMemory.map(
    ({ name, pid, memoryBytes }) => `${label(name, 40)} (pid ${pid}) ${size(memoryBytes)}`,
  );
  return [
    `Busiest over ${period(ms)} (100% is one core): ${phrase(...cpu) || 'none above 1%'}`,
    `Most memory: ${phrase(...memory)}`,
  ];
}

export type Findings = Record<'problems' | 'unknown', string[]>;

const findingsOf = (sections: readonly Section[]): Findings => ({
  problems: sections.flatMap((each) => each.problems ?? []),
  unknown: sections.flatMap((each) => each.unknown ?? []),
});

function verdict(name: string, sections: readonly Section[]): string {
  const { problems, unknown } = findingsOf(sections);
  const gaps = unknown.length > 0 ? ` Unknown: ${firstOf(unknown, 6)}.` : '';
  if (problems.length > 0) return `${name} needs attention: ${firstOf(problems, 8, '; ')}.${gaps}`;
  return gaps
    ? `${name} could not be fully checked.${gaps} The rest shows no problem.`
    : `${name}: all is well.`;
}

type Probing = Pick<CallContext, 'programs' | 'signal'>;

async function readSections(
  machine: Machine,
  { programs, signal }: Probing,
  more?: () => Promise<Section>,
): Promise<Section[]> {
  const { platform } = machine;
  // First and alone, or it would measure the programs that the other probes start.
  const cpu = await section('CPU', machine.cpu(signal), cpuSection);
  const others = await Promise.all([
    section('Memory', platform.memory(signal), memorySection),
    section('Disks', platform.disks(signal), diskSection),
    section('GPU', readGpus(programs, signal, platform), gpuSection),
    section('Battery', platform.battery(signal), batterySection),
    section('Services', platform.services.failed(signal), serviceSection),
    ...(more ? [more()] : []),
  ]);
  return [cpu, ...others];
}

/** What the verdict of the status rests on. */
export async function pcFindings(machine: Machine, context: Probing): Promise<Findings> {
  return findingsOf(await readSections(machine, context));
}

export async function pcStatus(machine: Machine, name: string, context: Probing): Promise<Result> {
  const sections = await readSections(machine, context, () =>
    section('Processes', busiest(machine, context.signal), (lines) => ({ lines })),
  );
  return text(
    verdict(label(name), sections),
    ...sections.flatMap(({ lines }) => lines),
    `Uptime: ${duration(uptime() * 1000)} (${type()} ${release()})`,
  );
}
