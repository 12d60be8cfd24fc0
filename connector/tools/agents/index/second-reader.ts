import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Memory } from '../transcripts/conversation.ts';
import { THREAD_LIMITS } from './protocol.ts';
import type { Batch, Transcript } from './reading.ts';

const THREAD_FILE = 'session-reader.js';
/** Enough work to outlast the index thread's longest write, and little enough to hold in memory. */
const AHEAD_BYTES = 2 ** 25;

export interface Reading {
  transcript: Transcript;
  memory: Memory;
  batches: Batch[];
}

/** A thread that reads new transcripts while the index thread writes. It lives for one large catching up. */
export class SecondReader {
  readonly #worker: Worker;
  readonly #ready: Reading[] = [];
  #failure: Error | undefined;
  #files = 0;
  #bytes = 0;

  constructor(rollouts: ReadonlyMap<string, string>) {
    this.#worker = new Worker(new URL(THREAD_FILE, import.meta.url), { resourceLimits: THREAD_LIMITS });
    this.#worker.on('message', (reading: Reading) => this.#ready.push(reading));
    this.#worker.on('error', (error) => (this.#failure = error));
    this.#worker.postMessage(rollouts);
  }

  get isBusy(): boolean {
    return this.#files > 0;
  }

  get hasReading(): boolean {
    return this.#ready.length > 0;
  }

  hasRoom(size: number): boolean {
    return this.#bytes + size <= AHEAD_BYTES;
  }

  /** Takes on a transcript from its start, unless it has enough to do. */
  accepts(transcript: Transcript): boolean {
    // A compressed file may be of any size inside.
    if (!this.hasRoom(transcript.stamp.size) || transcript.path.endsWith('.zst')) return false;
    this.#files += 1;
    this.#bytes += transcript.stamp.size;
    this.#worker.postMessage(transcript);
    return true;
  }

  async next(signal: AbortSignal): Promise<Reading> {
    for (;;) {
      if (this.#failure) throw this.#failure;
      const reading = this.#ready.shift();
      if (reading) {
        this.#files -= 1;
        this.#bytes -= reading.transcript.stamp.size;
        return reading;
      }
      await once(this.#worker, 'message', { signal });
    }
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}
