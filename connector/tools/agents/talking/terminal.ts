import type { Caller } from '../../../calls/caller.ts';
import type { OpenSession } from '../liveness/open-session.ts';
import type { SharedSession } from '../sessions.ts';
import type { Delivery, Interruption } from './data.ts';
import type { Message } from './label.ts';

/** A session that another process has open. */
export interface Target {
  session: SharedSession;
  open: OpenSession;
}

export interface Sender {
  caller: Caller;
  signal: AbortSignal;
  /** Unlike `signal`, it outlasts the call. */
  access: AbortSignal | undefined;
}

/** The way into one agent's open sessions. */
export interface Terminal {
  /** How it runs without permission prompts, or undefined if it has them. Refuses if it is out of reach. */
  examine(target: Target): Promise<string | undefined>;
  send(target: Target, message: Message, sender: Sender): Promise<Delivery>;
  interrupt(target: Target, sender: Sender): Promise<Omit<Interruption, 'id'>>;
}

/** What a caller is told of a message that an open session has accepted. */
export function accepted({ state, waitingFor }: OpenSession, isRead: boolean): Delivery {
  if (isRead) return { outcome: 'delivered', text: 'Delivered into the open session, and confirmed.' };
  const when =
    state === 'waiting'
      ? `It is waiting (${waitingFor}), which a message cannot answer, and reads it after that`
      : 'It reads it after its current step';
  return { outcome: 'delivered', text: `Delivered into the open session, and confirmed. ${when}.` };
}

export const UNCONFIRMED: Delivery = {
  outcome: 'unconfirmed',
  text: 'Sent to the open session, but not confirmed: it may be set to refuse messages. Check with read_agent_session before sending it again.',
};
