import type { SharedPath } from '../../../../policy/path-guard.ts';
import { redact } from '../../../../policy/redaction.ts';
import { Refusal } from '../../../../policy/refusal.ts';
import { ago, count, number } from '../../../calls/phrases.ts';
import type { Result } from '../../../calls/result.ts';
import type { CallContext } from '../../../calls/tool.ts';
import { visible } from '../../../system/terminal-text.ts';
import { Repository } from '../../git/repository.ts';
import { readStatus } from '../../git/status.ts';
import type { ProjectRow, ProjectsData } from './data.ts';
import { footer, notesOf, projectName, shownFolder, type ReadingParts } from './rows.ts';

const GIT_MS = 3000;
const GITS_AT_ONCE = 4;

type GitState = Pick<ProjectRow, 'branch' | 'changes'> & { isSlow?: boolean };

async function gitState(folder: SharedPath, context: CallContext): Promise<GitState> {
  const late = AbortSignal.timeout(GIT_MS);
  try {
    const signal = AbortSignal.any([context.signal, late]);
    const { headers, entries, hidden } = await readStatus(
      await Repository.open(folder, { ...context, signal }),
    );
    const branch = redact(visible(headers.get('branch.head') ?? '')).replace('(detached)', 'detached HEAD');
    return { branch, changes: new Set(entries.map(({ path }) => path)).size + hidden };
  } catch (error) {
    context.signal.throwIfAborted();
    // Most refusals mean that there is no repository. git_status gives the cause of the others.
    if (late.aborted || error instanceof Refusal) return { isSlow: late.aborted };
    throw error;
  }
}

function lineOf(row: ProjectRow & GitState, states: readonly string[]): string {
  const { path, alias, branch, changes, sessions, lastActivity } = row;
  const details = [
    !row.exists && 'folder is gone',
    row.isSlow && 'git is slow to answer',
    branch,
    changes !== undefined && (changes === 0 ? 'clean' : count(changes, 'changed file')),
    `${count(sessions, 'session')}${states.length > 0 ? ` (${states.join(', ')})` : ''}`,
    `last active ${ago(lastActivity)}`,
  ];
  return `${alias ? `${alias}, ` : ''}${path}: ${details.filter(Boolean).join(', ')}`;
}

export async function listProjects(
  parts: ReadingParts,
  { limit, offset }: { limit: number; offset: number },
  context: CallContext,
): Promise<Result> {
  const { sessions } = parts;
  const [list, activities] = await Promise.all([sessions.list(context.guard), parts.liveness.activities()]);
  const projects = new Map<
    string,
    { folder: SharedPath; sessions: number; lastActivity: number; open: string[] }
  >();
  for (const { id, folder, lastActivity } of list.sessions) {
    const project = projects.get(folder.real) ?? { folder, sessions: 0, lastActivity, open: [] };
    const state = activities.get(id)?.state;
    project.sessions += 1;
    if (state) project.open.push(state);
    projects.set(folder.real, project);
  }
  const chosen = [...projects.values()]
    .sort((a, b) => Math.sign(b.open.length) - Math.sign(a.open.length))
    .slice(offset, offset + limit);

  const git = new Map<SharedPath, GitState>();
  const queue = chosen.filter(({ folder }) => folder.exists).values();
  const work = async (): Promise<void> => {
    for (const { folder } of queue) git.set(folder, await gitState(folder, context));
  };
  await Promise.all(Array.from({ length: GITS_AT_ONCE }, work));

  const rows = chosen.map(({ folder, open, ...counted }) => ({
    path: shownFolder(folder),
    name: projectName(sessions, folder),
    alias: sessions.names.of('project').get(folder.real)?.alias,
    exists: folder.exists,
    live: open.length,
    ...counted,
    ...git.get(folder),
  }));
  const lines = rows.map((row, at) => {
    const open = chosen[at]?.open ?? [];
    return lineOf(
      row,
      [...new Set(open)].map((state) => `${open.filter((one) => one === state).length} ${state}`),
    );
  });
  const total = projects.size;
  const notes = notesOf(list);
  return {
    text:
      total === 0
        ? 'No shared project has sessions.'
        : `${count(total, 'shared project has', 'shared projects have')} sessions.`,
    listing: {
      lines,
      footer: (shown) =>
        footer(
          offset + shown < total &&
            `${number(total - offset - shown)} older. Go on with offset: ${offset + shown}`,
          ...notes,
        ),
    },
    data: { projects: rows, total, notes } satisfies ProjectsData,
  };
}
