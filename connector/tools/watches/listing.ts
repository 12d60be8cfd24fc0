import { clip, redact } from '../../../policy/redaction.ts';
import type { Caller } from '../../calls/caller.ts';
import { ago, count, number } from '../../calls/phrases.ts';
import { bracketed, type Result } from '../../calls/result.ts';
import type { DigestItem } from '../../owner/views.ts';
import { label } from '../machine/wording.ts';
import type { WatchRecord } from './record.ts';
import type { WatchView } from './view.ts';

const PAGE = 20;
const RECENT_MS = 86_400_000;
const URGENCY = ['broken', 'firing', 'ok', 'paused', 'ended'];

export function viewOf(record: WatchRecord, isPaused: boolean): WatchView {
  const { id, type, creator, latest, wake, once, broken, damping } = record;
  const running = broken ? 'broken' : record.isFiring ? 'firing' : 'ok';
  const held = damping.held
    ? `\n[${count(damping.held.times, 'event')} held back for the next notification]`
    : '';
  return {
    id,
    type,
    name: label(record.name ?? `${type} watch`),
    watching: redact(record.watching),
    state: record.endedAt ? 'ended' : isPaused && creator.kind === 'connector' ? 'paused' : running,
    status: redact(broken ?? record.status),
    creator: { kind: creator.kind, id: creator.id, name: label(creator.name) },
    createdAt: new Date(record.createdAt).toISOString(),
    wake,
    once,
    latest: latest && {
      time: new Date(latest.at).toISOString(),
      kind: latest.kind,
      text: redact(latest.text) + held,
    },
  };
}

const oneLine = (text: string, width: number): string => clip(text.replaceAll('\n', ' | '), width);

const latestOf = ({ latest }: WatchView): string | undefined =>
  latest && `${latest.kind} ${ago(Date.parse(latest.time))}: ${oneLine(latest.text, 500)}`;

function row(view: WatchView, caller: Caller): string {
  const { id, name, state, watching, status, creator, wake, latest } = view;
  const notes = [
    creator.id !== caller.id && `by ${creator.name}`,
    wake && `wakes ${wake}`,
    view.once && 'once',
  ];
  const note = notes.some(Boolean) ? ` (${notes.filter(Boolean).join(', ')})` : '';
  const now = state === 'ended' || latest?.text.includes(status) ? '' : ` Now: ${oneLine(status, 200)}`;
  const event = latest ? ` Latest, ${latestOf(view)}` : '';
  return `${id} [${state}] ${name}: for ${watching}${note}.${now}${event}`;
}

/** What needs attention first, then the newest. `note` closes the answer. */
export function listWatches(
  views: readonly WatchView[],
  caller: Caller,
  skip: number,
  note: string | false,
): Result {
  const ordered = views.toReversed().sort((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state));
  const tallies = URGENCY.map(
    (state) => [views.filter((view) => view.state === state).length, state] as const,
  )
    .filter(([amount, state]) => amount > 0 && state !== 'ok')
    .map(([amount, state]) => `, ${number(amount)} ${state}`);
  const rest = ordered.slice(skip);
  const head =
    views.length > 0 ? `${count(views.length, 'watch', 'watches')}${tallies.join('')}.` : 'No watches.';
  if (rest.length === 0) return { text: note ? `${head} ${note}` : head, data: ordered };
  return {
    text: head,
    data: ordered,
    listing: {
      lines: rest.slice(0, caller.kind === 'owner' ? undefined : PAGE).map((view) => row(view, caller)),
      footer: (shown) =>
        bracketed(
          shown < rest.length && `${number(rest.length - shown)} more. Continue with skip: ${skip + shown}.`,
          note,
        ),
    },
  };
}

/** Each watch with its latest event. The quiet ones share a line, or they would drown the digest. */
export function digestItems(views: readonly WatchView[]): DigestItem[] {
  const link = '/watches';
  const isRecent = ({ latest }: WatchView): boolean =>
    Date.now() - Date.parse(latest?.time ?? '') < RECENT_MS;
  const isWrong = ({ state }: WatchView): boolean => state === 'firing' || state === 'broken';
  const isTelling = (view: WatchView): boolean => isWrong(view) || isRecent(view) || view.type === 'job';
  const items = views.filter(isTelling).map((view): DigestItem => {
    const news = view.state === 'broken' ? `cannot run: ${view.status}` : (latestOf(view) ?? view.status);
    return { state: isWrong(view) ? 'wrong' : 'working', text: `Watch "${view.name}": ${news}`, link };
  });
  const quiet = views.length - items.length;
  const text = `${count(quiet, 'watch has', 'watches have')} nothing to report.`;
  return quiet > 0 ? [...items, { state: 'working', text, link }] : items;
}
