import type { Database } from '../../../../audit/schema.ts';
import type { Pipeline } from '../../../calls/pipeline.ts';
import type { Notifications } from '../../../owner/notifications.ts';
import { atomically } from '../../../state/atomically.ts';
import type { Connectors } from '../../../state/connectors.ts';
import type { Log } from '../../../state/log.ts';
import type { Settings } from '../../../state/settings.ts';
import type { Sessions } from '../../agents/sessions.ts';
import { originOf } from '../../agents/talking/label.ts';
import { wakeSession } from '../../agents/talking/wake.ts';
import { attempt } from '../../machine/probe.ts';
import type { WatchEvent, WatchRecord } from '../record.ts';
import { notify } from '../telling.ts';
import { typeNamed } from '../types/all.ts';
import { WakeQueue, type QueuedWake } from './wake-queue.ts';

interface Parts {
  state: Database;
  settings: Settings;
  connectors: Connectors;
  notifications: Notifications;
  sessions: Sessions;
  log: Log;
  pipeline(): Pipeline;
}

const HOUR_MS = 3_600_000;
const RETRY_MS = 5000;
const ENTRIES = 500;

/** Sends events to the sessions that watches wake: not too often, and not for ever with nobody else speaking. */
export class Waker {
  readonly #parts: Parts;
  readonly #queue: WakeQueue;
  /** The sessions to which a wake is on its way. */
  readonly #busy = new Set<string>();
  #running: AbortController | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#queue = new WakeQueue(parts.state);
  }

  /** Part of the transaction that stores the event. A recovery is not worth a turn. */
  add({ id, type, name, creator, wake, message }: WatchRecord, { kind, text }: WatchEvent): void {
    if (wake === undefined || kind === 'recovered') return;
    this.#queue.add({
      creator,
      watch: { id, name: name ?? type },
      session: wake,
      event: `${new Date().toISOString()}\n${text}`,
      note: kind === 'fired' ? message : undefined,
      mayLoop: creator.kind === 'agent' || typeNamed(type)?.isClock !== true,
    });
    this.#plan(0);
  }

  start(): void {
    this.#running = new AbortController();
    // Sending it again could set an agent to the same work twice.
    for (const wake of this.#queue.list(true))
      this.#finish(wake, 'The gateway stopped while the message was on its way. It is not sent again.');
    this.#plan(0);
  }

  stop(): void {
    this.#running?.abort();
    this.#running = undefined;
    clearTimeout(this.#timer);
  }

  #plan(inMs: number): void {
    const signal = this.#running?.signal;
    if (!signal) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#sendDue(signal).catch((error: unknown) => this.#parts.log.error({ err: error }, 'a wake failed'));
    }, inMs);
  }

  async #sendDue(signal: AbortSignal): Promise<void> {
    const { settings, connectors } = this.#parts;
    const waiting = this.#queue.list(false);
    if (waiting.length > 0) this.#plan(RETRY_MS);
    const sending = waiting.map(async (wake) => {
      const { session, creator } = wake;
      const lately = this.#queue.woken(session).times.filter((time) => Math.abs(Date.now() - time) < HOUR_MS);
      if (this.#busy.has(session) || lately.length >= settings.current.limits.wakesPerHour) return;
      if (connectors.paused && creator.kind === 'connector') return;
      this.#busy.add(session);
      await this.#send(wake, lately, signal).finally(() => this.#busy.delete(session));
      this.#plan(0);
    });
    await Promise.all(sending);
  }

  async #send(wake: QueuedWake & { id: number }, lately: number[], signal: AbortSignal): Promise<void> {
    const { state, settings } = this.#parts;
    const { session, mayLoop } = wake;
    const woken = this.#queue.woken(session);
    const inARow = (await this.#wasSpokenTo(session, woken.times.at(-1) ?? 0)) ? 0 : woken.inARow;
    if (signal.aborted) return;
    if (mayLoop && inARow >= settings.current.limits.wakesInARow) {
      const why = `Watches have woken it ${inARow} times in a row (limits.wakesInARow). They can again once you or a chat has sent it a message.`;
      return this.#finish(wake, why);
    }
    const isTaken = atomically(state, () => {
      if (!this.#queue.take(wake.id)) return false;
      this.#queue.noteWoken(session, { inARow: inARow + Number(mayLoop), times: [...lately, Date.now()] });
      return true;
    });
    if (!isTaken) return;
    const { isError, text } = await wakeSession(this.#parts.pipeline(), wake, signal);
    if (!signal.aborted) this.#finish(wake, isError ? text : undefined);
  }

  /** By a person or a chat. Another agent could be part of the loop. */
  async #wasSpokenTo(session: string, since: number): Promise<boolean> {
    const { value: page } = await attempt(this.#parts.sessions.page(session, { limit: ENTRIES }));
    return (page?.entries ?? []).some(({ role, time, text }) => {
      const origin = role === 'user' || role === 'peer' ? originOf(text) : undefined;
      return time > since && (origin ? origin !== 'watch' : role === 'user');
    });
  }

  #finish({ id, watch, creator, session }: QueuedWake & { id: number }, failure: string | undefined): void {
    atomically(this.#parts.state, () => {
      this.#queue.remove(id);
      if (failure === undefined) return;
      const text = `Session ${session} may not have been woken. ${failure}`;
      notify(
        this.#parts.notifications,
        { ...watch, creator },
        { kind: 'broken', text, link: `/sessions/${session}` },
      );
    });
  }
}
