import * as z from 'zod';
import { errorMessage, Refusal } from '../../../../policy/refusal.ts';
import type { Host } from '../agent-process.ts';
import { startAppServer, type AppServer } from '../codex/app-server.ts';
import { CodexThread, missingPrompts, OPENED } from './codex-thread.ts';
import type { Driver, Plan, TurnEvents } from './driver.ts';
import { turnFailure } from './failures.ts';
import type { Message } from './label.ts';

const ACCOUNT = z.object({ account: z.unknown(), requiresOpenaiAuth: z.boolean() });

/** A turn in a `codex app-server` of our own. Codex itself refuses a second writer. */
export class CodexTurn implements Driver {
  readonly done: Promise<Refusal | undefined>;
  readonly #server: AppServer;
  #thread: CodexThread | undefined;

  constructor(plan: Plan, host: Host, events: TurnEvents) {
    this.#server = startAppServer(host, plan.cwd);
    this.done = this.#run(plan, events)
      .catch((error: unknown) => {
        const words = errorMessage(error);
        const advice = 'Another Codex process has it open. Send it later, or pass fork: true.';
        return new Refusal(words.includes('active writer') ? advice : words);
      })
      .finally(() => this.#server.link.close());
  }

  async add(message: Message): Promise<boolean> {
    return (await this.#thread?.steer(message)) === true;
  }

  interrupt(): void {
    void Promise.resolve(this.#thread?.interrupt()).then((isAsked) => isAsked || this.kill());
  }

  kill(): void {
    this.#server.link.kill();
  }

  async #run({ kind, source, cwd, message }: Plan, events: TurnEvents): Promise<Refusal | undefined> {
    const server = this.#server;
    await server.greet();
    const { account, requiresOpenaiAuth } = await server.ask('account/read', {}, ACCOUNT);
    if (requiresOpenaiAuth && !account) return turnFailure('codex', 'Not logged in');
    const earlier = kind === 'start' ? {} : { threadId: source, excludeTurns: true };
    const opened = await server.ask(`thread/${kind}`, { cwd, ...earlier }, OPENED);
    this.#thread = new CodexThread(server, opened.thread.id);
    const { over } = await this.#thread.startTurn(message, events, { settings: missingPrompts(opened) });
    events.began(opened.thread.id);
    return over;
  }
}
