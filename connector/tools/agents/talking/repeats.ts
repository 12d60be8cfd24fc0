import type { Caller } from '../../../calls/caller.ts';
import { ago } from '../../../calls/phrases.ts';
import { digest } from '../../../state/secrets.ts';
import type { Delivery } from './data.ts';

interface Sent {
  at: number;
  until: number;
  result?: Delivery;
  delivery: Promise<Delivery>;
}

/** A host repeats a call whose answer it lost. The owner only taps twice, and may well say "yes" again. */
const keptMs = ({ kind }: Caller): number => (kind === 'owner' ? 5000 : 120_000);

export const keyOf = (caller: Caller, ...what: unknown[]): string =>
  digest(JSON.stringify([caller.id, ...what]));

/** What was sent lately, so that a repeated call is not delivered twice. */
export class Repeats {
  readonly #sent = new Map<string, Sent>();
  readonly #queued = new WeakSet<Delivery>();

  has(key: string): boolean {
    this.#drop(({ until, result }) => until < Date.now() && !(result && this.#queued.has(result)));
    return this.#sent.has(key);
  }

  /** A send that fails is forgotten, so that it can be tried again. */
  async once(key: string, caller: Caller, send: () => Promise<Delivery>): Promise<Delivery> {
    const earlier = this.has(key) ? this.#sent.get(key) : undefined;
    if (earlier) {
      const { id, text } = await earlier.delivery;
      const same = `Not sent again: the same message went ${ago(earlier.at)}. Reword it to send it once more.`;
      return { id, outcome: 'repeated', text: `${same} That time: ${text}` };
    }
    const sent: Sent = { at: Date.now(), until: Infinity, delivery: send() };
    this.#sent.set(key, sent);
    try {
      const delivery = await sent.delivery;
      Object.assign(sent, { until: Date.now() + keptMs(caller), result: delivery });
      return delivery;
    } catch (error) {
      this.#sent.delete(key);
      throw error;
    }
  }

  /** A queue can take longer than a message is otherwise remembered. */
  keepUntil(delivery: Delivery, left: Promise<unknown>): void {
    this.#queued.add(delivery);
    void left.then(() => this.#queued.delete(delivery));
  }

  /** After an interrupt or a failure, the same words are a new message. */
  forget(what: Delivery | string): void {
    this.#drop(({ result }) => result === what || result?.id === what);
  }

  #drop(isOver: (sent: Sent) => boolean): void {
    for (const [key, sent] of this.#sent) if (isOver(sent)) this.#sent.delete(key);
  }
}
