import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { Refusal } from '../../../../policy/refusal.ts';
import { count } from '../../../calls/phrases.ts';
import type { Host } from '../agent-process.ts';
import { connectToDaemon, withAppServer, type AppServer } from '../codex/app-server.ts';
import { agentHomes } from '../homes.ts';
import { argumentsOf } from '../liveness/linux.ts';
import { CodexThread, inputOf, missingPrompts, OPENED } from './codex-thread.ts';
import type { Delivery, Interruption } from './data.ts';
import type { Ask } from './driver.ts';
import type { Message } from './label.ts';
import { decide, type PromptParts } from './prompts.ts';
import { sendAndConfirm } from './receipt.ts';
import { accepted, type Sender, type Target, type Terminal } from './terminal.ts';

/** A terminal without the daemon looks at its queue every ten seconds. */
const QUEUE_MS = 12_000;
const COMMANDS = z.object({ data: z.array(z.unknown()) });
const NO_PROMPTS = 'runs without permission prompts';

/** Codex's daemon, or for a terminal that runs without it, the thread's queue. */
export class CodexTerminal implements Terminal {
  readonly #parts: Host & PromptParts;
  readonly #connections = new Set<AppServer>();

  constructor(parts: Host & PromptParts) {
    this.#parts = parts;
  }

  async examine({ session, open }: Target): Promise<string | undefined> {
    if (open.where === 'program')
      throw new Refusal(
        'Another program is running it, and takes no messages. Send it later, or pass fork: true.',
      );
    if (open.inDaemon) {
      const opened = await this.#withDaemon((daemon) => this.#subscribe(daemon, session.id));
      return Object.keys(missingPrompts(opened)).length > 0 ? NO_PROMPTS : undefined;
    }
    const { permissionMode: policy, sandbox } = session;
    const asks =
      policy === 'untrusted' ||
      (policy === 'on-request' && /^(?:read-only|workspace-write)$/.test(sandbox ?? ''));
    const bypasses = argumentsOf(open.pid).some((word) =>
      /^--(?:yolo|dangerously-bypass-app)|^never$|danger-full/.test(word),
    );
    return asks && !bypasses ? undefined : NO_PROMPTS;
  }

  send(target: Target, message: Message, sender: Sender): Promise<Delivery> {
    const { session, open } = target;
    if (!open.inDaemon) return this.#queue(target, message, sender.signal);
    return this.#withDaemon(async (daemon, keepUntil) => {
      const thread = new CodexThread(daemon, session.id);
      sender.signal.throwIfAborted();
      if (await thread.joinTurn()) {
        if (await thread.steer(message)) return accepted(open, false);
        throw new Refusal('Its turn took no message just now. Try again.');
      }
      await this.#subscribe(daemon, session.id);
      // The daemon keeps a thread for a while after its terminal has gone, so its prompts come here too.
      const asker = {
        agent: session.agent,
        session: session.id,
        folder: session.folder,
        caller: sender.caller,
      };
      const ask: Ask = (prompt, signal) =>
        decide(this.#parts, asker, { ...prompt, action: undefined }, { signal });
      const { over } = await thread.startTurn(message, { ask }, { hasTerminal: true });
      const interrupt = (): void => void thread.interrupt();
      if (sender.access?.aborted) interrupt();
      sender.access?.addEventListener('abort', interrupt);
      keepUntil(over.then(() => sender.access?.removeEventListener('abort', interrupt)));
      return accepted(open, true);
    });
  }

  async interrupt({ session, open }: Target): Promise<Omit<Interruption, 'id'>> {
    if (!open.inDaemon)
      throw new Refusal(
        "Not interrupted: it runs outside Codex's daemon, so it can be stopped only at the PC.",
      );
    return this.#withDaemon(async (daemon) => {
      const thread = new CodexThread(daemon, session.id);
      if (!(await thread.joinTurn())) return { outcome: 'idle', text: 'Its turn has just ended.' };
      if (!(await thread.interrupt())) throw new Refusal('Codex did not take the interrupt. Try again.');
      const list = daemon.ask('thread/backgroundTerminals/list', { threadId: session.id }, COMMANDS);
      const left = (await list.catch(() => undefined))?.data.length;
      if (left === 0) return { outcome: 'stopped', text: 'Interrupted.' };
      const commands = left === undefined ? 'any command' : count(left, 'command');
      return {
        outcome: 'partial',
        text: `Partly interrupted. The turn has ended, but Codex leaves ${commands} running.`,
      };
    });
  }

  /** The turns go on: they are the terminal's. */
  close(): void {
    for (const daemon of this.#connections) daemon.link.kill();
  }

  #subscribe(daemon: AppServer, threadId: string): Promise<z.output<typeof OPENED>> {
    return daemon.ask('thread/resume', { threadId, excludeTurns: true }, OPENED);
  }

  async #withDaemon<T>(
    use: (daemon: AppServer, keepUntil: (over: Promise<void>) => void) => Promise<T>,
  ): Promise<T> {
    const daemon = await connectToDaemon(agentHomes(this.#parts.account).codex);
    if (!daemon) throw new Refusal("Codex's daemon does not answer. Try again, or pass fork: true.");
    this.#connections.add(daemon);
    let kept = Promise.resolve();
    try {
      return await use(daemon, (over) => void (kept = over));
    } finally {
      void kept.then(() => this.#connections.delete(daemon) && daemon.link.kill());
    }
  }

  async #queue({ session, open }: Target, message: Message, signal: AbortSignal): Promise<Delivery> {
    const entry = { threadId: session.id, clientUserMessageId: randomUUID(), input: inputOf(message) };
    const waitMs = open.state === 'idle' ? QUEUE_MS : 0;
    const receipt = await sendAndConfirm({ transcript: session.transcript, mark: message.mark, waitMs }, () =>
      withAppServer(this.#parts, signal, (server) => server.request('thread/queue/add', entry)),
    );
    if (receipt) return accepted(open, true);
    return {
      outcome: 'queued',
      text: "Put in the open session's own queue, which it reads once it is idle. Not yet read.",
    };
  }
}
