import { EventEmitter } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Refusal } from '../../../../policy/refusal.ts';
import { removeCache } from '../../../state/database.ts';
import {
  THREAD_LIMITS,
  type Changes,
  type FromThread,
  type Questions,
  type Setup,
  type ToThread,
} from './protocol.ts';

const THREAD_FILE = 'session-index.js';
/** Without questions or followers for this long, the thread ends and gives its memory back. */
const IDLE_MS = 15 * 60_000;

export interface IndexEvents {
  /** `isFirst` marks a new thread's report, which lists every session there is. */
  onChanges(changes: Changes, isFirst: boolean): void;
  onFailure(error: unknown): void;
}

/** The gateway's end of the index thread, which it starts when first asked. */
export class IndexClient {
  readonly #setup: Setup;
  readonly #events: IndexEvents;
  readonly #answers = new EventEmitter().setMaxListeners(0);
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #serial = 0;
  #waiting = 0;
  #isFollowed = false;
  #isClosed = false;

  constructor(setup: Setup, events: IndexEvents) {
    this.#setup = setup;
    this.#events = events;
  }

  /** If the thread fails, the question is put once more, to an index built afresh. */
  ask<K extends keyof Questions>(kind: K, ask: Questions[K]['ask']): Promise<Questions[K]['answer']> {
    return this.#ask(kind, ask).catch(async () => {
      await this.#ask('refresh', undefined);
      return this.#ask(kind, ask);
    });
  }

  /** While it is followed, the thread reports changes as they happen. */
  follow(on: boolean): void {
    this.#isFollowed = on;
    this.#worker?.postMessage({ kind: 'follow', on } satisfies ToThread);
    if (on) this.ask('refresh', undefined).catch(() => undefined);
    else this.#rest();
  }

  close(): void {
    this.#isClosed = true;
    this.#stop();
  }

  #ask<K extends keyof Questions>(kind: K, ask: Questions[K]['ask']): Promise<Questions[K]['answer']> {
    if (this.#isClosed) return Promise.reject(new Refusal('Homeport is stopping.'));
    const worker = (this.#worker ??= this.#start());
    const serial = ++this.#serial;
    this.#waiting += 1;
    worker.ref();
    worker.postMessage({ kind, serial, ask });
    return new Promise<Questions[K]['answer']>((resolve, reject) => {
      const fail = (): void => {
        this.#answers.removeAllListeners(String(serial));
        reject(new Refusal('The session index cannot be built. The gateway’s log has the cause.'));
      };
      this.#answers.once('ended', fail).once(String(serial), (answer: Questions[K]['answer']) => {
        this.#answers.off('ended', fail);
        resolve(answer);
      });
    }).finally(() => {
      this.#waiting -= 1;
      this.#rest();
    });
  }

  #start(): Worker {
    const worker = new Worker(new URL(THREAD_FILE, import.meta.url), { resourceLimits: THREAD_LIMITS });
    let isFirst = true;
    worker.on('message', (message: FromThread) => {
      const isAnswer = 'serial' in message;
      if (isFirst || !isAnswer)
        this.#events.onChanges(isAnswer ? { changed: [], removed: [], problems: [] } : message, isFirst);
      isFirst = false;
      if (isAnswer) this.#answers.emit(String(message.serial), message.answer);
    });
    worker.on('error', (error) => this.#events.onFailure(error));
    worker.on('exit', () => {
      const hasFailed = this.#worker === worker;
      if (hasFailed) {
        this.#worker = undefined;
        this.#discard();
      }
      if (hasFailed || this.#isClosed) this.#answers.emit('ended');
      // One that never got as far as a report would only fail again.
      if (hasFailed && this.#isFollowed && !isFirst) this.follow(true);
    });
    worker.postMessage(this.#setup);
    worker.postMessage({ kind: 'follow', on: this.#isFollowed } satisfies ToThread);
    return worker;
  }

  #discard(): void {
    try {
      removeCache(this.#setup.database);
    } catch (error) {
      this.#events.onFailure(error);
    }
  }

  #rest(): void {
    if (this.#waiting > 0) return;
    this.#worker?.unref();
    clearTimeout(this.#idle);
    const stopIfIdle = (): void => {
      if (this.#waiting === 0 && !this.#isFollowed) this.#stop();
    };
    this.#idle = setTimeout(stopIfIdle, IDLE_MS).unref();
  }

  /** The thread is asked, not made, to end: one cut off inside SQLite would take the process with it. */
  #stop(): void {
    this.#worker?.ref();
    this.#worker?.postMessage({ kind: 'close' } satisfies ToThread);
    this.#worker = undefined;
  }
}
