/** What became of one message: the owner's `data` holds one for each session. */
export interface Delivery {
  /** For a fork or a new session, the new id. Codex has none to give while its turn is queued. */
  id?: string | undefined;
  outcome: 'delivered' | 'started' | 'queued' | 'held' | 'unconfirmed' | 'repeated' | 'refused';
  text: string;
}

export interface Interruption {
  id: string;
  outcome: 'stopped' | 'partial' | 'idle';
  text: string;
}

/** Ends the refusal that `confirm` overrides. The console shows a button in its place. */
export const HOW_TO_CONFIRM = ' Ask the user, then pass confirm: true, or start a new session.';

export const ATTACHMENT_LIMITS = { files: 5, bytes: 20 * 2 ** 20 };
