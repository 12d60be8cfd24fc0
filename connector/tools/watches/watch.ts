import { redact } from '../../../policy/redaction.ts';
import { damp } from './damping.ts';
import type { WatchEvent, WatchRecord } from './record.ts';
import type { Claim } from './rights.ts';
import { recovered, type Step, type Watcher, type WatchType } from './watch-type.ts';

/** A watch that is running. */
export interface Watch extends Claim {
  readonly watcher: Watcher<unknown>;
  record: WatchRecord;
  /** Whether `record` is ahead of the database. Only what a second check would find again may wait there. */
  isUnsaved: boolean;
  dueAt: number;
  glance: string | undefined;
  /** Set while it is being checked. */
  checking: AbortController | undefined;
  /** Checks in a row that could not run. */
  failures: number;
}

export function toWatch(record: WatchRecord, type: WatchType, watcher: Watcher<unknown>): Watch {
  const claim = { creator: record.creator, type, wakes: record.wake !== undefined };
  return {
    ...claim,
    watcher,
    record,
    isUnsaved: false,
    dueAt: 0,
    glance: undefined,
    checking: undefined,
    failures: 0,
  };
}

/** The record after a check, and what to tell of it now. */
export interface Advance {
  record: WatchRecord;
  tell: WatchEvent[];
}

function withEvents(record: WatchRecord, found: readonly WatchEvent[], isOver: boolean): Advance {
  // An event also goes to agents, by a way that does not redact.
  const events = found.map((event) => ({ ...event, text: redact(event.text) }));
  const now = Date.now();
  const { damping, tell } = damp(record.damping, events, now, isOver);
  const last = events.at(-1);
  const latest = last ? { ...last, times: undefined, at: now } : record.latest;
  return { record: { ...record, damping, latest, endedAt: isOver ? now : undefined }, tell };
}

export function afterStep(before: WatchRecord, step: Step<unknown>): Advance {
  const { state, status, isFiring = false, events: all = [] } = step;
  const final = before.once ? all.findIndex(({ kind }) => kind === 'fired') : -1;
  const events = final < 0 ? all : all.slice(0, final + 1);
  const mended =
    before.broken !== undefined && events.length === 0 ? [recovered(`The watch runs again. ${status}`)] : [];
  const record = { ...before, state, status, isFiring, broken: undefined };
  return withEvents(record, [...mended, ...events], step.isOver === true || final >= 0);
}

export function afterFailure(before: WatchRecord, why: string): Advance {
  const text = `The watch for ${before.watching} cannot run, and keeps trying. ${why}`;
  return withEvents(
    { ...before, broken: why },
    before.broken === undefined ? [{ kind: 'broken', text }] : [],
    false,
  );
}
