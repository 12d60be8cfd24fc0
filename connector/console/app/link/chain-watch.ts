import type { ChainCheck } from '../../../owner/views.ts';
import { keep, recall } from './kept.ts';
import type { Link } from './link.ts';
import { Reading } from './reading.ts';

/** The check hashes every record, so it is not repeated sooner unless the owner asks. */
const REST_MS = 60_000;
/** Lets the screen's own reads go first. */
const DELAY_MS = 1000;

async function check(link: Link): Promise<ChainCheck> {
  const found = await link.call('check_audit_chain', { head: await recall('chainHead') });
  if (found.status === 'intact') await keep('chainHead', found.head);
  return found;
}

/** Keeps the audit log's head on this device, and has the log checked against it. */
export class ChainWatch extends Reading<ChainCheck> {
  #checkedAt = -Infinity;

  constructor(link: Link) {
    super(() => check(link), { on: [] });
    link.visits.follow(() => this.checkSoon());
    link.connection.follow((state) => {
      // The log can be rewritten most easily while the gateway is down.
      if (state === 'offline' || state === 'unpaired') this.#checkedAt = -Infinity;
    });
  }

  checkSoon(): void {
    setTimeout(() => this.#checkIfDue(), DELAY_MS);
  }

  #checkIfDue(): void {
    if (Date.now() - this.#checkedAt < REST_MS && !this.value.failure) return;
    this.#checkedAt = Date.now();
    void this.refresh();
  }

  /** The owner takes the log as it now is. */
  async accept(head: ChainCheck['head']): Promise<void> {
    await keep('chainHead', head);
    await this.refresh();
  }
}
