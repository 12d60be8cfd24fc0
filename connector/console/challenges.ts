const MOST = 200;

/** What was handed out for a passkey to answer. Each can be taken once, for a short time. */
export class Challenges<T> {
  readonly #lifeMs: number;
  readonly #open = new Map<string, { value: T; at: number }>();

  constructor(lifeMs: number) {
    this.#lifeMs = lifeMs;
  }

  keep(challenge: string, value: T): void {
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size >= MOST) this.#open.delete(oldest);
    this.#open.set(challenge, { value, at: Date.now() });
  }

  take(challenge: string): T | undefined {
    const kept = this.#open.get(challenge);
    this.#open.delete(challenge);
    return kept && Math.abs(Date.now() - kept.at) <= this.#lifeMs ? kept.value : undefined;
  }
}
