import type { AgentCall } from '../../../../policy/destructive/agent-call.ts';
import type { Refusal } from '../../../../policy/refusal.ts';
import type { Request } from '../../../owner/approvals.ts';
import type { Message } from './label.ts';

/** Something that an agent asks leave for, or wants to know. */
export interface Prompt extends Pick<Request, 'title' | 'detail' | 'questions'> {
  /** Why the agent asks, where a rule or hook of the owner's made it. */
  reason?: string | undefined;
  /** What it would do. Without this, only the owner can answer. */
  action?:
    | {
        call: AgentCall;
        reads?: readonly string[];
        writes?: readonly string[];
      }
    | undefined;
}

/** The owner's answers, which are none for a plain yes, or why not. Never rejects. */
export type Ask = (prompt: Prompt, withdrawn: AbortSignal) => Promise<readonly string[] | Refusal>;

export interface Plan {
  kind: 'start' | 'resume' | 'fork';
  /** The session to resume or fork. */
  source?: string | undefined;
  /** The session that the turn writes, where it is known beforehand. */
  id?: string | undefined;
  cwd: string;
  message: Message;
}

export interface TurnEvents {
  /** The agent has taken the message. */
  began(id: string): void;
  /** The model has begun to reply, so the sign-in and the API work. */
  replied(): void;
  /** Whether only background tasks keep the process alive. */
  lingers(isSo: boolean): void;
  ask: Ask;
}

/** One turn in a process of our own. */
export interface Driver {
  /** Resolves once the process is gone, with the failure if there was one. */
  done: Promise<Refusal | undefined>;
  /** False when the turn is too near its start or end to take another message. */
  add(message: Message): Promise<boolean>;
  /** Asks the agent to stop, so that its transcript says so. */
  interrupt(): void;
  kill(): void;
}
