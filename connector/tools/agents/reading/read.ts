import { setTimeout } from 'node:timers/promises';
import { clip } from '../../../../policy/redaction.ts';
import { ago, duration, number } from '../../../calls/phrases.ts';
import { text, type Result } from '../../../calls/result.ts';
import type { CallContext } from '../../../calls/tool.ts';
import { visible } from '../../../system/terminal-text.ts';
import type { Range } from '../index/protocol.ts';
import type { Entry } from '../session.ts';
import type { SessionData, SessionRow } from './data.ts';
import { footer, nameOf, placeOf, rowOf, stateOf, tokens, type ReadingParts } from './rows.ts';

const POLL_MS = 150;
/** An agent says that it is idle a moment before its last lines reach the transcript. */
const FLUSH_MS = 1500;
const WIDTHS = { latest: 2000, earlier: 300 };
const MOST_TASKS = 8;

async function look(parts: ReadingParts, id: string, { guard, signal }: CallContext): Promise<SessionRow> {
  const [session, activities] = await Promise.all([parts.sessions.find(id, guard), parts.activities(signal)]);
  return rowOf(parts.sessions, session, activities.get(session.id));
}

/** Looks until `isOver` or the time is up. The folder is judged anew at each look. */
async function lookUntil(
  parts: ReadingParts,
  { id, seconds }: { id: string; seconds: number },
  isOver: (now: SessionRow, first: SessionRow) => boolean,
  context: CallContext,
): Promise<[SessionRow, isOver: boolean]> {
  const first = await look(parts, id, context);
  const deadline = performance.now() + seconds * 1000;
  for (let row = first; ; row = await look(parts, first.id, context)) {
    if (isOver(row, first)) return [row, true];
    if (performance.now() >= deadline) return [row, false];
    await setTimeout(POLL_MS, undefined, { signal: context.signal });
  }
}

function turnEnding(): (now: SessionRow, first: SessionRow) => boolean {
  let quietSince = Infinity;
  return ({ state, turn }, first) => {
    if (state === 'waiting' || turn.ended > first.turn.ended) return true;
    quietSince = state === 'working' ? Infinity : Math.min(quietSince, performance.now());
    const isUnwritten = turn.state === 'running' || first.state === 'working';
    return state !== 'working' && (!isUnwritten || performance.now() - quietSince > FLUSH_MS);
  };
}

function statusLines(row: SessionRow): (string | false)[] {
  const { turn, tasks, contextTokens, contextWindow } = row;
  const since =
    row.state === 'working' && turn.state === 'running' ? ` for ${duration(Date.now() - turn.at)}` : '';
  const window = contextWindow ? ` of ${tokens(contextWindow)}` : '';
  const details = [
    placeOf(row),
    row.model,
    contextTokens !== undefined && `context ${tokens(contextTokens)}${window}`,
    `last active ${ago(row.lastActivity)}`,
  ];
  return [
    `${nameOf(row)}: ${stateOf(row)}${since}${turn.error && row.state !== 'working' ? ` (${turn.error})` : ''}.`,
    `${details.filter(Boolean).join(', ')}. id ${row.id}`,
    ...tasks
      .slice(-MOST_TASKS)
      .map((task) => `Running ${task.kind}, started ${ago(task.startedAt)}: ${visible(task.description)}`),
    tasks.length > MOST_TASKS && `${tasks.length - MOST_TASKS} older tasks are running too.`,
  ];
}

function entryText({ number: place, role, text: said, tool, outcome }: Entry, width: number): string {
  if (role === 'tool')
    return visible(
      `#${place} tool ${tool}${said && `: ${said}`}${outcome === 'done' ? '' : ` (${outcome})`}`,
    );
  const cut = said.length > width ? ` [${number(said.length - width)} more characters]` : '';
  // Indented, so that no message can pass for the start of another.
  return `#${place} ${role}: ${clip(said, width).replace(/[\n\u2028\u2029]+/g, '\n  ')}${cut}`;
}

/** The entries that fit, from the end that the caller is moving away from. */
function fitted(
  entries: readonly Entry[],
  isForward: boolean,
  bytes: number,
  isWhole: boolean,
): [Entry, string][] {
  const latest = entries.findLast(({ role }) => role === 'assistant');
  const shown: [Entry, string][] = [];
  let left = bytes;
  for (const entry of isForward ? entries : entries.toReversed()) {
    let width = Math.min(bytes, isWhole ? bytes : entry === latest ? WIDTHS.latest : WIDTHS.earlier);
    let line = entryText(entry, width);
    while (shown.length === 0 && width > 50 && Buffer.byteLength(line) > bytes)
      line = entryText(entry, (width = Math.floor(width * 0.9)));
    left -= Buffer.byteLength(line) + 1;
    if (left < 0 && shown.length > 0) break;
    shown.push([entry, line]);
  }
  return isForward ? shown : shown.reverse();
}

async function pageOf({ sessions }: ReadingParts, session: SessionRow, range: Range): Promise<SessionData> {
  const { entries, total } = await sessions.page(session.id, range);
  // A call that was under way when its agent was killed.
  for (const entry of session.state === 'closed' ? entries : [])
    if (entry.outcome === 'running') entry.outcome = 'failed';
  return { session, entries, total };
}

export async function readSession(
  parts: ReadingParts,
  { id, waitSeconds = 0, ...range }: Range & { id: string; waitSeconds?: number },
  context: CallContext,
): Promise<Result> {
  const [row, hasEnded] = await lookUntil(parts, { id, seconds: waitSeconds }, turnEnding(), context);
  const data = await pageOf(parts, row, range);
  const status = statusLines(row);
  const room = Math.max(200, context.maxBytes - Buffer.byteLength(status.join('\n')) - 500);
  const isWhole = range.limit <= 3 || context.maxBytes > context.limits.resultBytes;
  const shown = fitted(data.entries, range.after !== undefined, room, isWhole);
  const [first, last] = [shown[0]?.[0].number ?? 0, shown.at(-1)?.[0].number ?? data.total];
  const cut = shown.findLast(([, line]) => line.endsWith(' more characters]'))?.[0].number;
  const notes = footer(
    shown.length === 0 && `No entries there: it has ${number(data.total)}`,
    first > 1 && `${number(first - 1)} earlier. Page back with before: ${first}`,
    last < data.total && `${number(data.total - last)} later. Go on with after: ${last}`,
    cut !== undefined &&
      (isWhole ? 'A larger maxBytes shows more' : `For a whole message: after: ${cut - 1}, limit: 1`),
    waitSeconds > 0 && !hasEnded && `The turn has not ended after ${duration(waitSeconds * 1000)}`,
    row.problem && `The transcript is not fully understood: ${row.problem}. Something may be missing`,
  );
  return { ...text(...status, ...shown.map(([, line]) => line), notes), data };
}

/** For the console: the latest page, as soon as it or the session's state differs from what was last seen. */
export async function followSession(
  parts: ReadingParts,
  { id, revision, limit }: { id: string; revision: number; limit: number },
  context: CallContext,
): Promise<Result> {
  const differs = (now: SessionRow, first: SessionRow): boolean =>
    now.revision !== revision || stateOf(now) !== stateOf(first) || now.tasks.length !== first.tasks.length;
  const [row] = await lookUntil(parts, { id, seconds: 25 }, differs, context);
  return { ...text(...statusLines(row)), data: await pageOf(parts, row, { limit }) };
}
