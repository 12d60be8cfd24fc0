import type { Topic } from './views.ts';

/** Begins to look for changes, and returns the way to stop. */
type Source = () => () => void;

/** Tells open consoles what to read again. It carries no data, so all of that takes the pipeline. */
export class Changes {
  readonly #listeners = new Set<(topic: Topic) => void>();
  readonly #sources: Source[] = [];
  #stops: (() => void)[] = [];

  note(topic: Topic): void {
    for (const listener of this.#listeners) listener(topic);
  }

  /** For a source that costs something, such as watching files: it runs only while a console is open. */
  whileWatched(source: Source): void {
    this.#sources.push(source);
    if (this.#listeners.size > 0) this.#stops.push(source());
  }

  /** Returns the way to stop listening. */
  listen(listener: (topic: Topic) => void): () => void {
    this.#listeners.add(listener);
    if (this.#listeners.size === 1) this.#stops = this.#sources.map((source) => source());
    return () => {
      if (!this.#listeners.delete(listener) || this.#listeners.size > 0) return;
      for (const stop of this.#stops.splice(0)) stop();
    };
  }
}
