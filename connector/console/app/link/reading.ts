import type { Topic } from '../../../owner/views.ts';
import { causeOf } from '../parts/action.ts';
import { Observable } from './observable.ts';

export interface Read<Data> {
  /** The last answer. It stays on screen through a failure. */
  data?: Data | undefined;
  failure?: string | undefined;
}

export interface Freshness {
  /** What makes the answer stale. */
  on: readonly Topic[];
  /** The least time between two reads that changes cause. */
  calmMs?: number;
}

/** One question to the PC, shared by all who show its answer. Answers cannot overtake each other. */
export class Reading<Data> extends Observable<Read<Data>> {
  readonly #ask: () => Promise<Data>;
  readonly #freshness: Freshness;
  #running: Promise<void> | undefined;
  #queued: Promise<void> | undefined;
  #calming: ReturnType<typeof setTimeout> | undefined;
  #askedAt = -Infinity;

  constructor(ask: () => Promise<Data>, freshness: Freshness) {
    super({});
    this.#ask = ask;
    this.#freshness = freshness;
  }

  /** Resolves with an answer that was asked for after this call. */
  refresh(): Promise<void> {
    if (this.#running) {
      return (this.#queued ??= this.#running.then(() => {
        this.#queued = undefined;
        return this.refresh();
      }));
    }
    this.#askedAt = performance.now();
    return (this.#running = this.#ask()
      .then(
        (data) => this.set({ data }),
        (error: unknown) => this.set({ data: this.value.data, failure: causeOf(error) }),
      )
      .finally(() => (this.#running = undefined)));
  }

  changed(topics?: readonly Topic[]): void {
    const { on, calmMs = 0 } = this.#freshness;
    if (!this.isFollowed || (topics && !topics.some((topic) => on.includes(topic)))) return;
    const waitMs = topics ? this.#askedAt + calmMs - performance.now() : 0;
    clearTimeout(this.#calming);
    if (waitMs > 0) this.#calming = setTimeout(() => this.changed(topics), waitMs);
    else void this.refresh();
  }
}
