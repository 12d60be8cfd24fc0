import { Worker } from 'node:worker_threads';
import { Refusal } from '../../../../policy/refusal.ts';
import { within } from '../../../calls/within.ts';
import type { Answer } from './scanner-thread.ts';
import type { Tasks } from './tasks.ts';

const BUNDLE = new URL('watch-scanner.js', import.meta.url);
const IDLE_MS = 15_000;
const LONGEST_MS = 15_000;
const RESOURCES = { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 8 };

/**
 * Redacts and matches text in a thread that lives only while there is work, so that neither a fast
 * log nor a slow pattern holds up a call. Each creator has its own.
 */
export class Scanner {
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;
  #isClosed = false;

  /** It settles only when the thread has let go of the file that it was handed. */
  ask<Name extends keyof Tasks>(name: Name, given: Tasks[Name]['given']): Promise<Tasks[Name]['found']> {
    const asked = this.#queue.then(() => this.#run<Tasks[Name]['found']>({ name, given }));
    this.#queue = asked.catch(() => undefined);
    return asked;
  }

  close(): void {
    this.#isClosed = true;
    void this.#end();
  }

  async #run<Found>(request: object): Promise<Found> {
    if (this.#isClosed) throw new Refusal('The watch has ended.');
    clearTimeout(this.#idle);
    const worker = (this.#worker ??= new Worker(BUNDLE, { env: {}, resourceLimits: RESOURCES }));
    const answered = new Promise<Answer<Found>>((resolve, reject) => {
      worker.on('message', resolve).on('error', reject).on('exit', reject).postMessage(request);
    });
    let answer: Answer<Found> | undefined;
    try {
      answer = await within(LONGEST_MS, answered);
    } finally {
      if (!answer) await this.#end();
      for (const event of ['message', 'error', 'exit']) worker.removeAllListeners(event);
    }
    if (!answer) throw new Refusal('Matching took too long. Use a simpler pattern.');
    worker.unref();
    this.#idle = setTimeout(() => void this.#end(), IDLE_MS).unref();
    if ('found' in answer) return answer.found;
    throw answer.isRefusal ? new Refusal(answer.failure) : new Error(answer.failure);
  }

  async #end(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    clearTimeout(this.#idle);
    await worker?.terminate();
  }
}
