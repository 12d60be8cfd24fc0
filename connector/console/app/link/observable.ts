import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that components follow. */
export class Observable<T> {
  readonly #listeners = new Set<(value: T) => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  get isFollowed(): boolean {
    return this.#listeners.size > 0;
  }

  set(value: T): void {
    if (value === this.#value) return;
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  follow(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useValue<T>(observable: Observable<T>): T {
  const [, show] = useState(observable.value);
  useLayoutEffect(() => observable.follow(show), [observable]);
  return observable.value;
}
