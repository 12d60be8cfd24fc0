import { EventEmitter } from 'node:events';
import type { Database } from '../../../audit/schema.ts';
import { errorMessage, Refusal } from '../../../policy/refusal.ts';
import type { Caller } from '../../calls/caller.ts';
import { count } from '../../calls/phrases.ts';
import type { Changes } from '../../owner/changes.ts';
import type { Notifications } from '../../owner/notifications.ts';
import { atomically } from '../../state/atomically.ts';
import type { Settings } from '../../state/settings.ts';
import type { WatchEvent, WatchRecord } from './record.ts';
import type { WatchRights } from './rights.ts';
import { WatchStore } from './store.ts';
import { typeNamed } from './types/all.ts';
import type { Watcher, WatchType } from './watch-type.ts';
import { toWatch, type Advance, type Watch } from './watch.ts';

interface Parts {
  state: Database;
  settings: Settings;
  notifications: Notifications;
  changes: Changes;
  rights: WatchRights;
}

const isTheirs = (caller: Caller, { creator }: WatchRecord): boolean =>
  caller.kind === 'owner' || (creator.kind === caller.kind && creator.id === caller.id);

/** A stored watch that this version cannot take up says so, like any other that cannot run. */
function watcherOf(type: WatchType, { args, state }: WatchRecord): Watcher<unknown> {
  try {
    type.checkState(state);
    return type.bind(args);
  } catch (error) {
    const refuse = (): Promise<never> =>
      Promise.reject(
        new Refusal(
          `Its stored form is not understood (${errorMessage(error).slice(0, 100)}). Create it again.`,
        ),
      );
    return { everyMs: 3_600_000, begin: refuse, check: refuse };
  }
}

/** Every watch. `told` is emitted inside the transaction that stores an event, and `changed` after one. */
export class Watches extends EventEmitter<{ told: [WatchRecord, WatchEvent]; changed: [] }> {
  readonly #parts: Parts;
  readonly #store: WatchStore;
  #loaded: Map<string, Watch> | undefined;

  constructor(parts: Parts) {
    super();
    this.#parts = parts;
    this.#store = new WatchStore(parts.state);
  }

  /** Oldest first. */
  get all(): ReadonlyMap<string, Watch> {
    return this.#byId;
  }

  /** A caller's own, or everyone's for the owner. */
  of(caller: Caller): Watch[] {
    this.sweep();
    return [...this.all.values()].filter(({ record }) => isTheirs(caller, record));
  }

  /** Those that ended by themselves lately, as far as the caller could still have them. */
  endedOf(caller: Caller): WatchRecord[] {
    const { rights } = this.#parts;
    return this.#store.ended().filter((record) => {
      const type = typeNamed(record.type);
      return (
        type &&
        isTheirs(caller, record) &&
        rights.standing({ creator: caller, type, wakes: false }).is === 'allowed'
      );
    });
  }

  checkRoom(caller: Caller): void {
    const { watchesPerConnector, watches } = this.#parts.settings.current.limits;
    const own = this.of(caller).length;
    if (caller.kind !== 'owner' && own >= watchesPerConnector)
      throw new Refusal(
        `You already have ${count(own, 'watch', 'watches')} (limits.watchesPerConnector). Remove one first.`,
      );
    if (this.all.size >= watches)
      throw new Refusal(
        `This PC already has ${count(watches, 'watch', 'watches')} (limits.watches). Remove one first.`,
      );
  }

  add(watch: Watch, first: Advance): void {
    this.checkRoom(watch.creator);
    this.#commit(watch, first);
  }

  /** An event is stored in one transaction with its notification and the state that produced it. */
  advance(watch: Watch, advance: Advance): void {
    const { record, tell } = advance;
    if (tell.length > 0 || record.endedAt !== undefined) return this.#commit(watch, advance);
    if (record.latest !== watch.record.latest) this.#parts.changes.note('watches');
    watch.record = record;
    watch.isUnsaved = true;
  }

  /** Stores the positions that have produced nothing. */
  flush(): void {
    const unsaved = [...this.all.values()].filter(({ isUnsaved }) => isUnsaved);
    if (unsaved.length === 0) return;
    atomically(this.#parts.state, () => unsaved.forEach(({ record }) => this.#store.save(record)));
    for (const watch of unsaved) watch.isUnsaved = false;
  }

  remove(watches: readonly Watch[], alongside?: () => void): void {
    atomically(this.#parts.state, () => {
      for (const { record } of watches) this.#store.remove(record.id);
      alongside?.();
    });
    for (const { record, checking } of watches) {
      this.#byId.delete(record.id);
      checking?.abort(new Refusal('The watch was removed.'));
    }
    this.#changed();
  }

  /** Ends the watches whose connector is revoked, or has lost a scope that they need. */
  sweep(): void {
    const { rights, notifications } = this.#parts;
    const judged = [...this.all.values()].map((watch) => ({ watch, is: rights.standing(watch).is }));
    const ended = judged.filter(({ is }) => is === 'revoked' || is === 'refused');
    if (ended.length === 0) return;
    const refused = ended.filter(({ is }) => is === 'refused').map(({ watch }) => watch.creator.name);
    const message = `${count(refused.length, 'watch', 'watches')} ended, because ${[...new Set(refused)].join(', ')} lost a scope that was needed.`;
    this.remove(
      ended.map(({ watch }) => watch),
      () => refused.length > 0 && notifications.add({ severity: 'info', source: 'watch', message }),
    );
  }

  get #byId(): Map<string, Watch> {
    return (this.#loaded ??= new Map(
      this.#store.active().flatMap((record): [string, Watch][] => {
        const type = typeNamed(record.type);
        return type ? [[record.id, toWatch(record, type, watcherOf(type, record))]] : [];
      }),
    ));
  }

  #commit(watch: Watch, { record, tell }: Advance): void {
    atomically(this.#parts.state, () => {
      this.#store.save(record);
      for (const event of tell) this.emit('told', record, event);
    });
    watch.record = record;
    watch.isUnsaved = false;
    if (record.endedAt === undefined) this.#byId.set(record.id, watch);
    else this.#byId.delete(record.id);
    this.#changed();
  }

  #changed(): void {
    this.#parts.changes.note('watches');
    this.emit('changed');
  }
}
