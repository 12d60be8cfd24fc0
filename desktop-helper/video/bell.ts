/** Wakes every loop that waits on it. Each then looks for itself at what has changed. */
export class Bell {
  readonly #sleepers = new Set<() => void>();

  ring(): void {
    for (const wake of this.#sleepers) wake();
  }

  /** Resolves when it rings, or at the given `performance.now()`. */
  wait(until: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.max(1, Math.ceil(until - performance.now())));
      this.#sleepers.add(wake);
    });
  }
}
