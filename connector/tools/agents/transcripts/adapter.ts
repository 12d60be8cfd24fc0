import type { Conversation } from './conversation.ts';
import type { Fields } from './fields.ts';

/** Other transcripts of the same agent, for a session that leans on one. */
export interface Relatives {
  /** The records of a session, or undefined if its transcript is gone. */
  records(id: string): Iterable<Fields> | undefined;
}

/** Turns one agent's records into a conversation. */
export interface Adapter {
  /**
   * Deals with a long line from its UTF-8 bytes, if its opening shows that little in it matters.
   * Most of a transcript is such lines. Whatever looks unusual is left to `read`.
   */
  skim(line: Buffer, conversation: Conversation): boolean;
  read(record: Fields, conversation: Conversation, relatives: Relatives): void;
}
