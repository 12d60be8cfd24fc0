import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { Rejection } from '../../../owner/approvals.ts';
import type { AppServer, ServerMessage } from '../codex/app-server.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../transcripts/fields.ts';
import { codexRequest } from './codex-requests.ts';
import type { TurnEvents } from './driver.ts';
import { turnFailure } from './failures.ts';
import type { Message } from './label.ts';

/** What starting, resuming and forking a thread all answer. */
export const OPENED = z.object({
  thread: z.object({ id: z.string() }),
  approvalPolicy: z.unknown(),
  approvalsReviewer: z.string().default('user'),
  sandbox: z.object({ type: z.string() }),
});
const TURN = z.object({ id: z.string(), status: z.string() });

export const inputOf = ({ text, images = [] }: Message): object[] => [
  { type: 'text', text },
  ...images.map((path) => ({ type: 'localImage', path })),
];

/** The settings that would turn a thread's prompts back on. Empty when they are on. */
export function missingPrompts({
  approvalPolicy,
  approvalsReviewer,
  sandbox,
}: z.output<typeof OPENED>): object {
  const asksAlways = approvalPolicy === 'untrusted';
  // Outside a sandbox, on-request has nothing to ask about.
  const isConfined = sandbox.type === 'readOnly' || sandbox.type === 'workspaceWrite';
  return {
    ...(!asksAlways && approvalPolicy !== 'on-request' && { approvalPolicy: 'on-request' }),
    ...(approvalsReviewer !== 'user' && { approvalsReviewer: 'user' }),
    ...(!asksAlways && !isConfined && { sandboxPolicy: { type: 'workspaceWrite' } }),
  };
}

/** A thread that is loaded in a server. */
export class CodexThread {
  readonly #server: AppServer;
  readonly #threadId: string;
  readonly #changes = new Map<unknown, Fields[]>();
  readonly #prompts = new Map<unknown, AbortController>();
  #turnId: string | undefined;

  constructor(server: AppServer, threadId: string) {
    this.#server = server;
    this.#threadId = threadId;
  }

  /** Takes up the turn that is running, and says whether there is one. */
  async joinTurn(): Promise<boolean> {
    const latest = { threadId: this.#threadId, limit: 1, sortDirection: 'desc', itemsView: 'notLoaded' };
    const [turn] = (await this.#server.ask('thread/turns/list', latest, z.object({ data: z.array(TURN) })))
      .data;
    this.#turnId = turn?.status === 'inProgress' ? turn.id : undefined;
    return this.#turnId !== undefined;
  }

  /**
   * Resolves when the turn has begun, and `over` when it ends. With `hasTerminal`, a request that the
   * owner does not answer here is left to the terminal's own dialog.
   */
  async startTurn(
    message: Message,
    events: Pick<TurnEvents, 'ask'> & Partial<TurnEvents>,
    { settings, hasTerminal = false }: { settings?: object; hasTerminal?: boolean },
  ): Promise<{ over: Promise<Refusal | undefined> }> {
    const threadId = this.#threadId;
    const completed = new Promise<Refusal | undefined>((resolve) => {
      this.#server.on('message', (received) => {
        const { method, params } = received;
        const item = fieldsOf(params.item);
        // The daemon also tells of threads that are not this turn's business.
        if (hasTerminal && params.threadId !== threadId) return;
        // A subagent's requests carry its own thread's id.
        if (received.id !== undefined) void this.#answer(received, events, hasTerminal);
        else if (method === 'serverRequest/resolved') this.#prompts.get(params.requestId)?.abort();
        else if (method === 'item/completed') this.#changes.delete(item.id);
        else if (method === 'item/started') {
          if (item.type === 'fileChange') this.#changes.set(item.id, listOf(item.changes));
          if (item.type !== 'userMessage') events.replied?.();
        } else if (method === 'turn/completed' && params.threadId === threadId) {
          const { status, error } = fieldsOf(params.turn);
          const words = stringOf(fieldsOf(error).message) ?? 'no cause was given';
          resolve(status === 'failed' ? turnFailure('codex', words) : undefined);
        }
      });
    });
    const start = { threadId, input: inputOf(message), ...settings };
    this.#turnId = (await this.#server.ask('turn/start', start, z.object({ turn: TURN }))).turn.id;
    const over = Promise.race([completed, this.#server.link.ended]).finally(() => {
      this.#turnId = undefined;
      for (const prompt of this.#prompts.values()) prompt.abort();
    });
    return { over };
  }

  /** False if the turn is over, or of a kind that takes no input. */
  steer(message: Message): Promise<boolean> {
    return this.#inTurn('turn/steer', { expectedTurnId: this.#turnId, input: inputOf(message) });
  }

  interrupt(): Promise<boolean> {
    return this.#inTurn('turn/interrupt', { turnId: this.#turnId });
  }

  async #inTurn(method: string, params: object): Promise<boolean> {
    if (this.#turnId === undefined) return false;
    return this.#server.request(method, { threadId: this.#threadId, ...params }).then(
      () => true,
      () => false,
    );
  }

  async #answer(
    { id, method, params }: ServerMessage,
    events: Pick<TurnEvents, 'ask'>,
    hasTerminal: boolean,
  ): Promise<void> {
    const { link } = this.#server;
    const request = codexRequest(method, params, this.#changes.get(params.itemId) ?? []);
    if (!request) {
      if (!hasTerminal)
        link.send({ id, error: { code: -32601, message: 'Homeport cannot put this to the owner.' } });
      return;
    }
    const withdrawal = new AbortController();
    this.#prompts.set(id, withdrawal);
    const answer = await events.ask(request.prompt, withdrawal.signal);
    this.#prompts.delete(id);
    if (withdrawal.signal.aborted) return;
    if (!(answer instanceof Refusal)) link.send({ id, result: request.yes(answer) });
    else if (!hasTerminal || answer instanceof Rejection) link.send({ id, result: request.no });
  }
}
