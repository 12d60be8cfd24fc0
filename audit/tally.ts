import type { Ledger } from './ledger.ts';

type Outcome = 'ok' | 'refused';

/** Counts what happens too often to list, so that a flood or a poll costs one record per flush. */
export class Tally {
  readonly #ledger: Ledger;
  #counts = new Map<Outcome, Map<string, number>>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** `what` must come from a fixed set, never from a stranger's text. */
  count(what: string, outcome: Outcome = 'refused'): void {
    const counts = this.#counts.get(outcome) ?? new Map<string, number>();
    this.#counts.set(outcome, counts.set(what, (counts.get(what) ?? 0) + 1));
  }

  async flush(): Promise<void> {
    const all = this.#counts;
    this.#counts = new Map();
    for (const [outcome, counts] of all) {
      const args = Object.fromEntries(counts);
      await this.#ledger.append({
        kind: 'noise',
        caller: '-',
        callerName: '-',
        action: 'counted',
        args,
        outcome,
      });
    }
  }
}
