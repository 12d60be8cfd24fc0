import { Refusal } from '../../../policy/refusal.ts';
import { ago, count, duration, number, size } from '../../calls/phrases.ts';
import { text, type Result } from '../../calls/result.ts';
import { baseName } from './command-line.ts';
import type { Machine } from './machine.ts';
import type { Port } from './platform.ts';
import { attempt, type Reading } from './probe.ts';
import { COLUMNS, cpuUse, processRow } from './process-list.ts';
import {
  descendants,
  isChild,
  matching,
  named,
  ranked,
  type Measured,
  type NamedProcess,
} from './processes.ts';
import { firstOf, label, period, phrase } from './wording.ts';

const MOST_ROWS = 6;
const STATES = {
  stopped: 'is stopped (suspended)',
  zombie: 'has ended; it is a zombie until its parent notices',
  'waiting on I/O': 'is running, and waiting on I/O',
};

const plain = (name: string): string => name.toLowerCase().replace(/\.exe$/, '');
/** Whoever asks for python means python3.12 too. */
const withoutVersion = (name: string): string => name.replace(/-?\d[\d.]{0,8}$/, '');

/** A program of this very name outranks one that only mentions it, such as the shell that started it. */
export function byName(processes: readonly NamedProcess[], wanted: string): NamedProcess[] {
  const exact = processes.filter(({ name, command }) =>
    [name, baseName(command.split(' ', 1)[0] ?? '')].some((each) =>
      [plain(each), withoutVersion(plain(each))].includes(plain(wanted)),
    ),
  );
  return exact.length > 0 ? exact : matching(processes, wanted);
}

function portsLine({ value: ports, unknown }: Reading<Port[]>, ownPid: number): string {
  if (!ports) return `Listening TCP ports: unknown. ${unknown}`;
  // Workers inherit their parent's socket, so each address is named once.
  const owners = new Map<string, number>();
  for (const { address, port, pid } of ports) {
    const where = `${address.includes(':') ? `[${address}]` : address}:${port}`;
    if (!owners.has(where) || pid === ownPid) owners.set(where, pid);
  }
  const list = [...owners].map(([where, pid]) => (pid === ownPid ? where : `${where} (pid ${pid})`));
  return `Listening TCP ports: ${firstOf(list, 12) || 'none'}`;
}

function ownerOf({ uid }: NamedProcess): string | false {
  if (uid === undefined) return false;
  if (uid === 0) return 'as root';
  return uid === process.getuid?.() ? "as the gateway's user" : `as user ${uid}`;
}

async function details(
  machine: Machine,
  entry: NamedProcess,
  { processes, ms }: Measured,
  signal: AbortSignal,
): Promise<string[]> {
  const { pid, name, condition, startedAt, cpuMs, threads, command } = entry;
  const family = descendants(entry, processes);
  const [ports, children, [parent]] = await Promise.all([
    attempt(machine.platform.ports([pid, ...family.map((member) => member.pid)], signal)),
    named(ranked(family, 'cpu').slice(0, MOST_ROWS)),
    named(processes.filter((other) => isChild(entry, other))),
  ]);
  const direct = family.filter((member) => member.parentPid === pid).length;
  const withTheirs = family.length > direct ? `, or ${number(family.length)} with theirs` : '';
  const familyCpu = Math.round(family.reduce((sum, member) => sum + (member.cpuPercent ?? 0), 0));
  const origin = phrase(
    startedAt !== undefined && ago(startedAt),
    parent && `by ${label(parent.name, 40)} (pid ${parent.pid})`,
    ownerOf(entry),
  );
  return [
    `${label(name, 40)} (pid ${pid}) ${condition ? STATES[condition] : 'is running'}.`,
    phrase(
      `CPU ${cpuUse(entry)} over the last ${period(ms)} (100% is one core)`,
      cpuMs !== undefined && `${duration(cpuMs)} in all`,
      `memory ${size(entry.memoryBytes)}`,
      threads !== undefined && count(threads, 'thread'),
    ),
    ...(origin ? [`Started ${origin}`] : []),
    `Command line: ${label(command, 600) || 'not available'}`,
    portsLine(ports, pid),
    family.length === 0
      ? 'Children: none'
      : `Children: ${number(direct)}${withTheirs}, using ${familyCpu}% CPU (${COLUMNS})`,
    ...children.map((child) => `  ${processRow(child)}`),
    ...(family.length > children.length
      ? [`  and ${number(family.length - children.length)} less busy`]
      : []),
  ];
}

export async function processStatus(
  machine: Machine,
  { pid, name }: { pid?: number | undefined; name?: string | undefined },
  signal: AbortSignal,
): Promise<Result> {
  if (pid === undefined && !name) throw new Refusal('Give a pid or a name. list_processes shows both.');
  const measured = await machine.processes.measure(signal);
  const candidates = await named(
    measured.processes.filter((entry) => pid === undefined || entry.pid === pid),
  );
  const found = ranked(name ? byName(candidates, name) : candidates, 'cpu');
  const quoted = `"${label(name ?? '')}"`;
  // Of a program's many processes, the one that started the others tells most.
  const pids = new Set(found.map((entry) => entry.pid));
  const first = found.find(({ parentPid }) => !pids.has(parentPid)) ?? found[0];
  if (!first) {
    if (pid === undefined) return text(`No running process has ${quoted} in its name or command line.`);
    const [other] = candidates;
    return text(
      other
        ? `Pid ${pid} is ${label(other.name, 40)}, not ${quoted}.`
        : `No process with pid ${pid} is running.`,
    );
  }
  const lines = await details(machine, first, measured, signal);
  if (found.length === 1) return text(...lines);
  return text(
    `${number(found.length)} processes match ${quoted}. Pass a pid for another's details. (${COLUMNS})`,
    ...found.slice(0, MOST_ROWS).map((entry) => `  ${processRow(entry)}`),
    found.length > MOST_ROWS &&
      `  and ${number(found.length - MOST_ROWS)} more, which list_processes shows with a filter`,
    ...lines,
  );
}
