import { count, number } from '../../../calls/phrases.ts';
import type { Result } from '../../../calls/result.ts';
import type { CallContext } from '../../../calls/tool.ts';
import { visible } from '../../../system/terminal-text.ts';
import type { Agent } from '../session.ts';
import type { SharedSession } from '../sessions.ts';
import type { SearchData, SessionsData } from './data.ts';
import { foldersOf, footer, lineOf, notesOf, projectName, rowOf, type ReadingParts } from './rows.ts';

const URGENCY = ['waiting', 'working', 'idle'] as const;

interface Wanted {
  project?: string;
  agent?: Agent;
  archived?: boolean;
  limit: number;
  offset: number;
}

export async function listSessions(
  parts: ReadingParts,
  wanted: Wanted,
  context: CallContext,
): Promise<Result> {
  const { project, agent, archived = false, limit, offset } = wanted;
  const [list, activities] = await Promise.all([
    parts.sessions.list(context.guard),
    parts.liveness.activities(),
  ]);
  const folders = foldersOf(parts.sessions, list, project, context.guard);
  const open: SharedSession[] = [];
  const closed: SharedSession[] = [];
  let hidden = 0;
  for (const session of list.sessions) {
    if ((project && !folders.has(session.cwd)) || (agent && session.agent !== agent)) continue;
    const isOpen = activities.has(session.id);
    // Archiving does not hide a session that is open.
    if (session.archived === archived || (isOpen && !archived)) (isOpen ? open : closed).push(session);
    else if (!archived) hidden += 1;
  }
  const groups = URGENCY.map((state) => open.filter(({ id }) => activities.get(id)?.state === state));
  const rows = groups
    .flat()
    .concat(closed)
    .slice(offset, offset + limit)
    .map((session) => rowOf(parts.sessions, session, activities.get(session.id)));

  const total = open.length + closed.length;
  const notes = notesOf(list);
  const states = groups.flatMap((group, at) => (group.length > 0 ? `${group.length} ${URGENCY[at]}` : []));
  const subject = `${archived ? 'archived ' : ''}session`;
  const where = project ? ` in ${visible(project)}` : '';
  return {
    text:
      total === 0
        ? `No ${subject}${where} ${notes.length > 0 ? 'can be shown' : 'was found'}.`
        : `${count(total, subject)}${where}: ${states.join(', ') || 'none is open'}.`,
    listing: {
      lines: rows.map(lineOf),
      footer: (shown) =>
        footer(
          offset + shown < total &&
            `${number(total - offset - shown)} older. Go on with offset: ${offset + shown}`,
          hidden > 0 && `${number(hidden)} archived. To see them, pass archived: true`,
          ...notes,
        ),
    },
    data: { sessions: rows, total, notes } satisfies SessionsData,
  };
}

export async function searchSessions(
  { sessions, liveness }: ReadingParts,
  { query, project, limit }: { query: string; project?: string; limit: number },
  { guard }: CallContext,
): Promise<Result> {
  const [list, activities] = await Promise.all([sessions.list(guard), liveness.activities()]);
  const folders = [...foldersOf(sessions, list, project, guard)];
  const { hits, total } = await sessions.index.ask('search', {
    query,
    limit,
    folders: new Map(folders.map(([cwd, folder]) => [cwd, projectName(sessions, folder)])),
    aliases: new Map([...sessions.names.of('session')].map(([id, { alias = '' }]) => [id, alias])),
  });
  const ids = new Set(hits.map(({ id }) => id));
  const byId = new Map(list.sessions.filter(({ id }) => ids.has(id)).map((session) => [session.id, session]));
  const found = hits.flatMap((hit) => {
    const session = byId.get(hit.id);
    return session ? { hit, row: rowOf(sessions, session, activities.get(hit.id)) } : [];
  });

  const notes = notesOf(list);
  const isPartial = hits.some(({ missing }) => missing.length > 0);
  const lines = found.flatMap(({ row, hit: { line, role, entry, missing } }) => {
    const source = entry === undefined ? 'subagent' : `#${entry} ${role}`;
    const lacks = missing.length > 0 ? ` [without: ${missing.join(', ')}]` : '';
    return [
      lineOf(row),
      `  ${visible((line ? `${source}: ${line}` : 'Its name or project matches.') + lacks)}`,
    ];
  });
  let text = `${count(total, 'session matches', 'sessions match')}${total > 1 ? ', best first' : ''}.`;
  if (isPartial) text = `No session has all the words. ${count(total, 'has', 'have')} some, best first.`;
  if (total === 0) text = 'No session matches. Tool output is not searched. Try other words.';
  const more = (shown: number): number => total - Math.floor(shown / 2);
  return {
    text,
    listing: {
      lines,
      footer: (shown) =>
        footer(more(shown) > 0 && `${number(more(shown))} more. Add words, or raise limit`, ...notes),
    },
    data: {
      sessions: found.map(({ row, hit }) => ({ ...row, line: hit.line, entry: hit.entry })),
      notes,
    } satisfies SearchData,
  };
}
