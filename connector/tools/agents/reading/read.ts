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

async function look(parts: ReadingParts, id: string, { guard }: CallContext): Promise<SessionRow> {
  const [session, activities] = await Promise.all([
    parts.sessions.find(id, guard),
    parts.liveness.activities(),
  ]);
  return rowOf(parts.sessions, session, activities.get(session.id));
}

/** Looks until the turn has ended or needs an answer, or the time is up. Each look judges the folder anew. */
async function afterTurn(
  parts: ReadingParts,
  id: string,
  seconds: number,
  context: CallContext,
): Promise<[SessionRow, hasEnded: boolean]> {
  const first = await look(parts, id, context);
  const deadline = performance.now() + seconds * 1000;
  let quietSince = Infinity;
  for (let row = first; ; row = await look(parts, first.id, context)) {
    const { state, turn } = row;
    const now = performance.now();
    quietSince = state === 'working' ? Infinity : Math.min(quietSince, now);
    const mayBeUnwritten = turn.state === 'running' || first.state === 'working';
    const isQuiet = state !== 'working' && (!mayBeUnwritten || now - quietSince > FLUSH_MS);
    const hasEnded = turn.ended > first.turn.ended && (state !== 'working' || turn.state === 'running');
    if (state === 'waiting' || isQuiet || hasEnded) return [row, true];
    if (now >= deadline) return [row, state !== 'working' || turn.ended > first.turn.ended];
    await setTimeout(POLL_MS, undefined, { signal: context.signal });
  }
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
  // What was written since the status was taken waits for the next read, or the two would disagree.
  const before = Math.min(range.before ?? Infinity, session.entryCount + 1);
  const { entries } = await sessions.page(session.id, { ...range, before });
  // A call that was under way when its agent was killed.
  for (const entry of session.state === 'closed' ? entries : [])
    if (entry.outcome === 'running') entry.outcome = 'failed';
  return { session, entries, total: session.entryCount };
}

export async function readSession(
  parts: ReadingParts,
  { id, waitSeconds = 0, ...range }: Range & { id: string; waitSeconds?: number },
  context: CallContext,
): Promise<Result> {
  const [row, hasEnded] = await afterTurn(parts, id, waitSeconds, context);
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
