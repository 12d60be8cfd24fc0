import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Method, Params, Result, Screenshot } from '../../desktop-helper/protocol.ts';
import { errorMessage, Refusal } from '../../policy/refusal.ts';
import type { HelperProcess } from './helper-process.ts';

export interface Holder {
  readonly id: string;
  readonly name: string;
}

/** Which part of the desktop a screenshot showed, and at what size. */
export type Picture = Pick<Screenshot, 'area' | 'width' | 'height'>;

/** What another process needs in order to see the desktop as a lease's helper does. */
export interface Sight {
  session: NodeJS.ProcessEnv;
  protectedWindows: string[];
}

/** One lease's use of the desktop. Once it has ended, nothing that holds it reaches the helper. */
export class Control extends EventEmitter<{ asked: [Method, Params<Method>, Promise<unknown>] }> {
  readonly holder: Holder;
  readonly sight: Sight;
  /** What the holder last saw. Its positions and element ids refer to these. */
  picture: Picture | undefined;
  reading: Result<'read'> | undefined;
  readonly #helper: HelperProcess;
  readonly #ending = new AbortController();
  readonly #idle: NodeJS.Timeout;
  #queue: Promise<unknown> = Promise.resolve();
  #calls = 0;

  constructor(holder: Holder, helper: HelperProcess, sight: Sight, idleSeconds: number) {
    super();
    this.sight = sight;
    this.holder = holder;
    this.#helper = helper;
    this.#idle = setTimeout(() => {
      if (this.#calls === 0) this.end(`It was not used for ${idleSeconds} s (limits.desktopIdleSeconds).`);
    }, idleSeconds * 1000);
  }

  /** Its reason is a Refusal that names the cause. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  end(cause: string): void {
    clearTimeout(this.#idle);
    this.#ending.abort(new Refusal(`Desktop control has ended. ${cause}`));
  }

  async ask<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    this.ended.throwIfAborted();
    const answer = this.#helper.ask(method, params);
    this.emit('asked', method, params, answer);
    return answer.catch((error: unknown) => {
      if (!this.ended.aborted) throw error;
      const fate = method === 'act' ? ' The action may have partly run.' : '';
      throw new Refusal(errorMessage(this.ended.reason) + fate);
    });
  }

  async wait(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.ended }).catch(() => this.ended.throwIfAborted());
  }

  /** Runs calls one at a time, so that the steps of two never mix. */
  inTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    // Only ending control interrupts the helper in the middle of typing.
    const cancel = (): void => this.end('A call that was using it was cancelled.');
    this.#calls += 1;
    const done = this.#queue
      .then(() => {
        signal.throwIfAborted();
        signal.addEventListener('abort', cancel);
        return work();
      })
      .finally(() => {
        signal.removeEventListener('abort', cancel);
        this.#calls -= 1;
        if (!this.ended.aborted) this.#idle.refresh();
      });
    this.#queue = done.catch(() => undefined);
    return done;
  }
}
