import { basename, sep } from 'node:path';
import type { PathGuard, SharedPath } from '../../../../policy/path-guard.ts';
import { clip, redact } from '../../../../policy/redaction.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { ago, count } from '../../../calls/phrases.ts';
import { visible } from '../../../system/terminal-text.ts';
import type { Problem } from '../index/protocol.ts';
import type { Liveness } from '../liveness/liveness.ts';
import { AGENT_NAMES, type Activity } from '../session.ts';
import type { SessionList, Sessions, SharedSession } from '../sessions.ts';
import type { SessionRow } from './data.ts';

export interface ReadingParts {
  sessions: Sessions;
  liveness: Liveness;
  stateFolder: string;
}

export const shownFolder = (folder: SharedPath): string => redact(visible(folder.shown));

export const projectName = (sessions: Sessions, folder: SharedPath): string =>
  sessions.names.of('project').get(folder.real)?.alias ?? (basename(shownFolder(folder)) || folder.shown);

export function rowOf(
  sessions: Sessions,
  session: SharedSession,
  activity: Activity | undefined,
): SessionRow {
  const { folder } = session;
  return {
    id: session.id,
    shortId: session.shortId,
    agent: session.agent,
    name: session.name,
    title: session.title,
    alias: session.alias,
    archived: session.archived,
    branch: session.branch,
    model: session.model,
    lastActivity: session.lastActivity,
    contextTokens: session.contextTokens,
    contextWindow: session.contextWindow,
    turn: session.turn,
    entryCount: session.entryCount,
    revision: session.revision,
    problem: session.problem,
    project: shownFolder(folder),
    projectName: projectName(sessions, folder),
    state: activity?.state ?? 'closed',
    waitingFor: activity?.waitingFor && redact(activity.waitingFor),
    doing: activity && activity.state !== 'idle' ? session.doing : undefined,
    // They end with their agent, which cannot always write that down.
    tasks: activity ? session.tasks : [],
  };
}

/** `950`, `12.3k`, `4.5M` */
export function tokens(amount: number): string {
  const step = amount < 999.5 ? 0 : Math.min(4, Math.floor(Math.log10(amount / 0.9995) / 3));
  return `${Number((amount / 1000 ** step).toPrecision(3))}${['', 'k', 'M', 'B', 'T'][step]}`;
}

export function stateOf({ state, waitingFor, turn }: SessionRow): string {
  if (state === 'waiting') return waitingFor ? `waiting for ${visible(waitingFor)}` : state;
  if (state === 'working') return state;
  if (turn.state === 'failed') return `${state}, last turn failed`;
  if (turn.state === 'interrupted') return `${state}, interrupted`;
  return state === 'closed' && turn.state === 'running' ? 'closed in mid-turn' : state;
}

export const doingOf = ({ doing }: SessionRow): string => (doing ? ` (${visible(clip(doing, 100))})` : '');

export const nameOf = ({ alias, title }: Pick<SessionRow, 'alias' | 'title'>): string =>
  visible(alias ? `${alias} ("${title}")` : `"${title}"`);

export const placeOf = ({ agent, project, branch }: SessionRow): string =>
  `${AGENT_NAMES[agent]} in ${project}${branch ? ` (${visible(branch)})` : ''}`;

export function lineOf(row: SessionRow): string {
  const details = [
    placeOf(row),
    ago(row.lastActivity),
    row.contextTokens !== undefined && `context ${tokens(row.contextTokens)}`,
    row.tasks.length > 0 && count(row.tasks.length, 'background task'),
    row.archived && 'archived',
    row.problem && 'not fully understood',
  ];
  return `${nameOf(row)}: ${stateOf(row)}${doingOf(row)}. ${details.filter(Boolean).join(', ')}. id ${row.id}`;
}

/** The folders of a project, given by its alias, its folder's name or a path, which takes in those below it. */
export function foldersOf(
  sessions: Sessions,
  { folders }: SessionList,
  project: string | undefined,
  guard: PathGuard,
): ReadonlyMap<string, SharedPath> {
  if (!project) return folders;
  const aliased = sessions.aliasedFolder(project, guard);
  const isNamed = (name: string): boolean =>
    name.normalize().toLowerCase() === project.normalize().toLowerCase();
  const named = aliased ? [] : [...folders].filter(([, folder]) => isNamed(basename(shownFolder(folder))));
  if (named.length > 0) return new Map(named);
  const top = guard.clearTarget(aliased ?? project);
  const inside = [...folders].filter(([, { real }]) => `${real}${sep}`.startsWith(top.real + sep));
  if (inside.length === 0 && !top.exists)
    throw new Refusal(`No project is called "${visible(project)}". list_projects shows those there are.`);
  return new Map(inside);
}

export function problemSummary(problems: readonly Problem[]): string[] {
  return Object.entries(AGENT_NAMES).flatMap(([agent, name]) => {
    const own = problems.filter((problem) => problem.agent === agent);
    const worst = own.findLast(({ isSlight }) => !isSlight) ?? own.at(-1);
    if (!worst) return [];
    const version = worst.version ? ` (version ${worst.version})` : '';
    const which = own.length > 1 ? '. One of them' : '';
    return `Not fully understood: ${count(own.length, `${name} transcript`)}${which}${version}: ${worst.cause}.`;
  });
}

/** What an answer lacks, so that it is never taken for the whole. */
export function notesOf({ outside, problems }: SessionList): string[] {
  const notes = problemSummary(problems);
  if (notes.length > 0)
    notes.push('Messages or tokens may be missing here. The owner can run: homeport doctor');
  const hidden = outside.reduce((sum, { sessions }) => sum + sessions, 0);
  const [largest] = outside.filter(({ remedy }) => remedy).sort((a, b) => b.sessions - a.sessions);
  if (hidden > 0) {
    const where = `${count(hidden, 'session')} in ${count(outside.length, 'folder')}`;
    notes.push(redact(`Left out, because not shared: ${where}. ${largest?.remedy ?? ''}`).trim());
  }
  return notes;
}

/** Notes as the last lines of a result. */
export const footer = (...notes: readonly (string | false | undefined)[]): string | undefined =>
  notes.flatMap((note) => (note ? `[${note}]` : [])).join('\n') || undefined;
