import { errorMessage, Refusal } from '../../policy/refusal.ts';

const RETRY_MS = 1000;

/** Saves a loss of access that is already in force, and keeps trying while the disk refuses. */
export class Withdrawals {
  readonly #unsaved = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;

  /** `write` may run much later, so it must store the state of that moment. */
  save(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#unsaved.add(write);
      this.#timer ??= setInterval(() => this.#retry(), RETRY_MS).unref();
      throw new Refusal(
        `That is in force now, but could not be saved: ${errorMessage(error)}. Make room before Homeport stops, or do it again after the next start.`,
      );
    }
  }

  close(): void {
    this.#retry();
    clearInterval(this.#timer);
  }

  #retry(): void {
    try {
      for (const write of this.#unsaved) {
        write();
        this.#unsaved.delete(write);
      }
    } catch {
      return;
    }
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
