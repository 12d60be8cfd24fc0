// Keeps track of protected windows between captures too, since a compositor goes on drawing one that has gone.
import type { SystemWindow, WindowChange } from './back-end.ts';
import { hiddenAreas, type JudgedWindow, protectionBy } from './protection.ts';

const outline = (windows: JudgedWindow[]): string => JSON.stringify(hiddenAreas(windows));

export class Lookout {
  readonly #judge: ReturnType<typeof protectionBy>;
  /** Those that have opened and may be in no list yet. */
  readonly #unlisted = new Set<{ id: number }>();
  #latest: { windows: JudgedWindow[]; at: number } | undefined;
  #watchedSince = Infinity;
  #stirredAt = -Infinity;

  constructor(protectedWindows: string[]) {
    this.#judge = protectionBy(protectedWindows);
  }

  /** Protected windows are known not to have opened, closed or moved since this `performance.now()`. */
  get calmSince(): number {
    return Math.max(this.#watchedSince, this.#stirredAt);
  }

  /** The latest list, if it is no older than this. */
  recent(ms: number): JudgedWindow[] | undefined {
    return this.#latest && performance.now() - this.#latest.at < ms ? this.#latest.windows : undefined;
  }

  async list(read: () => Promise<SystemWindow[]>): Promise<JudgedWindow[]> {
    const opened = [...this.#unlisted];
    const windows = this.#judge(await read());
    const at = performance.now();
    for (const window of opened) this.#unlisted.delete(window);
    if (this.#latest && outline(windows) !== outline(this.#latest.windows)) this.#stirredAt = at;
    this.#latest = { windows, at };
    this.#watchedSince = Math.min(this.#watchedSince, at);
    return windows;
  }

  /** What two lists cannot show: a change that was undone between them. */
  hear({ id, kind }: WindowChange): void {
    if (kind === 'opened') this.#unlisted.add({ id });
    const wasMissed = kind === 'closed' && [...this.#unlisted].some((window) => window.id === id);
    if (wasMissed || this.#matters(id)) this.#stirredAt = performance.now();
  }

  /** Takes the word of a lookout that was there before this one, and still is. */
  vouch(calmMs: number): void {
    this.#watchedSince = Math.min(this.#watchedSince, performance.now() - calmMs);
  }

  /** Whether it is protected, or covers a window that is. */
  #matters(id: number): boolean {
    const windows = this.#latest?.windows ?? [];
    if (windows.some((window) => window.id === id && window.protected)) return true;
    return outline(windows.filter((window) => window.id !== id)) !== outline(windows);
  }
}
