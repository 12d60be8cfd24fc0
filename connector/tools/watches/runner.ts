import type { Tally } from '../../../audit/tally.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { within } from '../../calls/within.ts';
import type { Connectors } from '../../state/connectors.ts';
import type { Log } from '../../state/log.ts';
import type { Contexts } from './contexts.ts';
import { releaseTime } from './damping.ts';
import type { WatchRights } from './rights.ts';
import type { Round } from './round.ts';
import { afterFailure, afterStep, type Watch } from './watch.ts';
import type { Watches } from './watches.ts';

interface Parts {
  watches: Watches;
  contexts: Contexts;
  rights: WatchRights;
  connectors: Connectors;
  tally: Tally;
  log: Log;
}

const TICK_MS = 500;
/** With nothing to glance at, ticks are needed only to notice a sleep. */
const SLOW_TICK_MS = 5000;
const SLEEP_MS = 20_000;
const FLUSH_MS = 60_000;
const CHECK_MS = 60_000;
const RETRY_MS = { first: 1000, later: 30_000 };
/** So many checks start in one turn of the event loop. */
const BATCH = 25;
const AT_ONCE_PER_CREATOR = 50;

/** Checks each watch when it is due, or when a glance shows that something has changed. */
export class Runner {
  readonly #parts: Parts;
  readonly #running = new Map<Promise<void>, Watch>();
  readonly #sweep = (): void => this.#attempt(() => this.#parts.watches.sweep());
  #timer: NodeJS.Timeout | undefined;
  #tickAt = Infinity;
  #last = { tick: 0, glance: 0, flush: 0 };
  #isStopped = true;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.watches.on('changed', () => this.#plan(0));
  }

  start(): void {
    this.#isStopped = false;
    this.#last.flush = Date.now();
    this.#plan(0);
  }

  /** For a source that knows when a watch has something to see. */
  nudge(watch: Watch, inMs: number): void {
    watch.dueAt = Math.min(watch.dueAt, Date.now() + inMs);
    this.#plan(inMs);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    for (const { checking } of this.#running.values()) checking?.abort(new Refusal('The gateway stopped.'));
    await within(1000, Promise.all(this.#running.keys()));
    this.#attempt(() => this.#parts.watches.flush());
  }

  #plan(inMs: number): void {
    const at = performance.now() + inMs;
    if (this.#isStopped || at >= this.#tickAt) return;
    clearTimeout(this.#timer);
    this.#tickAt = at;
    this.#timer = setTimeout(() => this.#attempt(() => this.#tick()), inMs);
  }

  #tick(): void {
    const { watches, contexts, connectors } = this.#parts;
    const now = Date.now();
    const last = this.#last;
    this.#tickAt = Infinity;
    if (watches.all.size === 0) return void (last.tick = 0);
    this.#plan(SLOW_TICK_MS);
    // Timers stand still in a sleep, and the clock does not. One that was set back counts alike.
    const hasJumped = last.tick > 0 && (now - last.tick > SLEEP_MS || now < last.tick);
    if (hasJumped) contexts.noteWaking();
    last.tick = now;
    const glances = hasJumped || now - last.glance >= TICK_MS - 10;
    if (glances) last.glance = now;

    const busy = new Map<string, number>();
    for (const { creator } of this.#running.values()) busy.set(creator.id, (busy.get(creator.id) ?? 0) + 1);
    const due: Watch[] = [];
    let nextAt = Infinity;
    for (const watch of watches.all.values()) {
      const { watcher, creator, record } = watch;
      if (hasJumped) watch.dueAt = now;
      if (watcher.glance || connectors.paused) nextAt = Math.min(nextAt, last.glance + TICK_MS);
      if (watch.checking || (connectors.paused && creator.kind === 'connector')) continue;
      if (glances && watcher.glance?.(record.state) !== watch.glance)
        watch.dueAt = Math.min(watch.dueAt, now);
      if (watch.dueAt > now) nextAt = Math.min(nextAt, watch.dueAt);
      else due.push(watch);
    }
    // The longest overdue first, so that none is passed over for ever.
    const startable = due
      .sort((a, b) => a.dueAt - b.dueAt)
      .filter(
        ({ creator: { id } }) => (busy.set(id, (busy.get(id) ?? 0) + 1).get(id) ?? 0) <= AT_ONCE_PER_CREATOR,
      );
    this.#plan(startable.length > BATCH ? 0 : Math.min(SLOW_TICK_MS, nextAt - now));
    this.#startChecks(startable.slice(0, BATCH));
    if (Math.abs(now - last.flush) < FLUSH_MS) return;
    last.flush = now;
    watches.flush();
  }

  #startChecks(due: readonly Watch[]): void {
    // The glances come before the round reads anything, so no change can fall between the two.
    for (const watch of due) watch.glance = watch.watcher.glance?.(watch.record.state);
    const round = this.#parts.contexts.round();
    for (const watch of due) {
      const running = this.#check(watch, round)
        .catch((error: unknown) => {
          this.#parts.log.error({ err: error, watch: watch.record.id }, "a watch's event cannot be stored");
          watch.dueAt = Date.now() + SLOW_TICK_MS;
        })
        .finally(() => {
          watch.checking = undefined;
          const wasFull = this.#running.size >= AT_ONCE_PER_CREATOR;
          this.#running.delete(running);
          this.#plan(wasFull ? 0 : Math.max(0, Math.min(SLOW_TICK_MS, watch.dueAt - Date.now())));
        });
      this.#running.set(running, watch);
    }
  }

  async #check(watch: Watch, round: Round): Promise<void> {
    const { watches, contexts, rights, tally } = this.#parts;
    if (rights.standing(watch).is !== 'allowed') return watches.sweep();
    const { watcher, record } = watch;
    const controller = (watch.checking = new AbortController());
    const accesses = rights.signals(watch);
    const end = (): void => controller.abort(new Refusal("The creator's access ended."));
    for (const access of accesses) {
      access.addEventListener('abort', end);
      access.addEventListener('abort', this.#sweep);
    }
    const tooSlow = new Refusal(`Its check took more than ${CHECK_MS / 1000} s.`);
    const timer = setTimeout(() => controller.abort(tooSlow), CHECK_MS);
    // Watches with one period fall due together, and so share what they read.
    watch.dueAt = (Math.floor(Date.now() / watcher.everyMs) + 1) * watcher.everyMs;
    const outcome = await watcher.check(record.state, contexts.for(watch, controller.signal, round)).then(
      (step) => ({ step }),
      (error: unknown) => ({ error }),
    );
    clearTimeout(timer);
    for (const access of accesses) access.removeEventListener('abort', end);
    const isTooSlow = controller.signal.reason === tooSlow;
    if (controller.signal.aborted && !isTooSlow) return void (watch.dueAt = 0);

    tally.count(`${record.type} watch checks for ${record.creator.id}`, 'step' in outcome ? 'ok' : 'refused');
    let againMs: number | undefined;
    if ('step' in outcome) {
      watches.advance(watch, afterStep(record, outcome.step));
      watch.failures = 0;
      ({ againMs } = outcome.step);
    } else {
      // A single failure is often a race with whatever is being watched, such as a rotation.
      againMs = (watch.failures += 1) === 1 ? RETRY_MS.first : RETRY_MS.later;
      if (watch.failures > 1)
        watches.advance(watch, afterFailure(record, this.#cause(isTooSlow ? tooSlow : outcome.error, watch)));
    }
    watch.dueAt = Math.min(
      watch.dueAt,
      Date.now() + (againMs ?? Infinity),
      releaseTime(watch.record.damping),
    );
  }

  #cause(error: unknown, { record }: Watch): string {
    if (error instanceof Refusal) return error.message;
    if (record.broken === undefined)
      this.#parts.log.error({ err: error, watch: record.id }, 'a watch failed');
    return `Homeport hit an unexpected error. The owner finds the detail in gateway.log, under ${record.id}.`;
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#parts.log.error({ err: error }, 'the watches cannot be kept');
    }
  }
}
