import type { Delivery } from '../../../../tools/agents/talking/data.ts';

/** What came of a message to one session. A refusal is thrown, so that the draft is kept. */
export function accepted([delivery]: readonly Delivery[]): Delivery {
  if (!delivery || delivery.outcome === 'refused') throw new Error(delivery?.text ?? 'It was not delivered.');
  return delivery;
}
