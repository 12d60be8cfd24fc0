import * as z from 'zod';
import { Refusal } from '../../../policy/refusal.ts';
import { byName } from '../machine/process-status.ts';
import { named, survivors, type NamedProcess } from '../machine/processes.ts';
import { label } from '../machine/wording.ts';
import { processGlance } from './glances.ts';
import type { Round } from './round.ts';

export const trackedSchema = z.object({
  pid: z.number(),
  startId: z.string(),
  name: z.string(),
  startedAt: z.number().optional(),
});

/** A process that is watched. A later one with its pid has another `startId`. */
export type Tracked = z.output<typeof trackedSchema>;

const MOST_TRACKED = 50;
/** Programs that name a job on their command line without being it. */
const ONLOOKER =
  /^(?:n?vim?|nano|emacs|code|notepad|less|more|tail|grep|rg|watch|tmux.*|screen|claude|codex)(?:\.exe)?$/i;
const ASKER = /homeport\S* (?:watches|call) /;

const tracked = ({ pid, startId, name, startedAt }: NamedProcess): Tracked => ({
  pid,
  startId,
  name,
  startedAt,
});

export const shownProcess = ({ name, pid }: Tracked): string => `${label(name, 40)} (pid ${pid})`;

export async function withPid(pid: number, round: Round): Promise<Tracked[]> {
  return (await named((await round.processes()).filter((entry) => entry.pid === pid))).map(tracked);
}

/** The processes that a name means, oldest first. */
export async function withName(name: string, round: Round): Promise<Tracked[]> {
  const candidates = (await round.named()).filter(
    (entry) =>
      entry.pid !== process.pid &&
      !ASKER.test(entry.command) &&
      (!ONLOOKER.test(entry.name) || entry.name.toLowerCase().replace(/\.exe$/, '') === name.toLowerCase()),
  );
  return byName(candidates, name)
    .toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))
    .slice(0, MOST_TRACKED)
    .map(tracked);
}

export function notRunning(pid: number | undefined, name = ''): Refusal {
  const cause =
    pid === undefined
      ? `No running process has "${label(name)}" in its name or command line`
      : `No process with pid ${pid} is running`;
  return new Refusal(`${cause}, so nothing is watched. list_processes shows what runs.`);
}

export async function stillRunning(watched: readonly Tracked[], round: Round): Promise<Tracked[]> {
  if (watched.length === 0) return [];
  return survivors(watched, await round.processes());
}

/** While the first one runs, not all have ended. The pid tells its end from that of the one before it. */
export const trackedGlance = ([first]: readonly Tracked[]): string =>
  first ? `${first.pid} ${processGlance(first.pid)}` : '';
