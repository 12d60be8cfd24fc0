import { number } from '../../calls/phrases.ts';
import type { Damping, WatchEvent } from './record.ts';

const MINUTE_MS = 60_000;
/** So many events are told at once. After them the pause doubles each time. */
const FREE = 4;
const DOUBLINGS = 5;
/** Each calm spell of this length gives one event back. */
const CALM_MS = 10 * MINUTE_MS;

export const UNDAMPED: Damping = { told: 0, toldAt: 0, lastAt: 0 };

function pauseMs(told: number, { pace }: WatchEvent): number {
  const pause = told < FREE ? 0 : MINUTE_MS * 2 ** (told - FREE);
  if (pace === 'repeat') return Math.max(pause, MINUTE_MS);
  return pace === 'new' ? pause / 10 : pause;
}

/** When the event that is held back is to be told. */
export function releaseTime({ told, toldAt, held }: Damping): number {
  return held ? toldAt + pauseMs(told, held.event) : Infinity;
}

function counted(event: WatchEvent, times = event.times ?? 1): WatchEvent {
  const text =
    times > 1 ? `${event.text}\n[${number(times)} events in all since the last notification]` : event.text;
  return { ...event, text, times: undefined };
}

function hold({ told, toldAt, lastAt, held }: Damping, event: WatchEvent, now: number): Damping {
  // The latest stands for all, so that the last word on a flapping condition is true. But noise must not hide news.
  const keepsEarlier = held?.event.pace === 'new' && event.kind === 'fired';
  return {
    told: Math.max(0, told - Math.max(0, Math.floor((now - lastAt) / CALM_MS))),
    toldAt,
    lastAt: now,
    held: { event: keepsEarlier ? held.event : event, times: (held?.times ?? 0) + (event.times ?? 1) },
  };
}

/** The events to tell now. The others are counted, and told as one later, or now if the watch is over. */
export function damp(
  before: Damping,
  events: readonly WatchEvent[],
  now: number,
  isOver: boolean,
): { damping: Damping; tell: WatchEvent[] } {
  const tell: WatchEvent[] = [];
  // The clock may have been set back.
  let damping = { ...before, toldAt: Math.min(before.toldAt, now) };
  // Told after a job's ending, an earlier worry would be a second notification, and untrue.
  if (isOver && events.some(({ pace }) => pace === 'spaced')) damping.held = undefined;
  const release = (): void => {
    const { held, told, lastAt } = damping;
    if (!held || (!isOver && now < releaseTime(damping))) return;
    tell.push(counted(held.event, held.times));
    damping = { told: Math.min(told + 1, FREE + DOUBLINGS), toldAt: now, lastAt };
  };
  if (events.length === 0) release();
  for (const event of events) {
    if (event.pace === 'spaced') tell.push(counted(event));
    else damping = hold(damping, event, now);
    release();
  }
  return { damping, tell };
}
