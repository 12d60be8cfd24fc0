import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../../policy/refusal.ts';
import { count } from '../../../calls/phrases.ts';
import type { CallContext } from '../../../calls/tool.ts';
import { within } from '../../../calls/within.ts';
import type { Notifications } from '../../../owner/notifications.ts';
import type { Connectors } from '../../../state/connectors.ts';
import type { Log } from '../../../state/log.ts';
import { agentProgram } from '../agent-process.ts';
import type { OpenSession } from '../liveness/open-session.ts';
import { AGENT_NAMES } from '../session.ts';
import type { Sessions, SharedSession } from '../sessions.ts';
import { claudeTerminal, IN_AUTO_MODE } from './claude-terminal.ts';
import { CodexTerminal } from './codex-terminal.ts';
import type { Delivery, Interruption } from './data.ts';
import type { Message } from './label.ts';
import { asksOnlyDestructive, folderRisk } from './prompts.ts';
import { Repeats } from './repeats.ts';
import type { Sender, Terminal } from './terminal.ts';
import type { Order, Turn, TurnParts } from './turn.ts';
import { Turns } from './turns.ts';

export interface DispatcherParts extends TurnParts {
  sessions: Sessions;
  connectors: Connectors;
  notifications: Notifications;
  log: Log;
}

const START_MS = 15_000;
/** Long enough for a missing sign-in or a refusal by the API to be the call's own answer. */
const FIRST_REPLY_MS = 1500;
/** A turn that has just begun still shows as idle. */
const STATUS_LAG_MS = 700;
const WRITTEN_MS = 3000;
const VERBS = { start: 'Started', resume: 'Resumed', fork: 'Forked the session with' };

/** `ahead` is how many turns are before it in the queue. */
function deliveryOf({ id, ticket, state, order: { kind, agent, folder } }: Turn, ahead: number): Delivery {
  const what = `${AGENT_NAMES[agent]} in ${folder.shown}${kind !== 'resume' && id ? ` as ${id}` : ''}`;
  if (state !== 'queued') {
    const slow = state === 'starting' ? ' It is slow to start, and has not yet taken the message.' : '';
    return {
      id,
      outcome: 'started',
      text: `${VERBS[kind]} ${what}.${slow} Its permission prompts go to the owner.`,
    };
  }
  const behind = ahead > 0 ? `what is running and ${count(ahead, 'queued turn')}` : 'what is running';
  const handle = id ? '' : ` Until then it has no id, but interrupt_agent_session takes ${ticket}.`;
  return {
    id,
    outcome: 'queued',
    text: `Queued for ${what}, behind ${behind}. It starts by itself, and can be read from then on.${handle}`,
  };
}

/** Takes a message to a session, wherever that is: in a terminal, in a turn of ours, or closed. */
export class Dispatcher {
  readonly repeats = new Repeats();
  readonly #parts: DispatcherParts;
  readonly #turns: Turns;
  readonly #terminals: { claude: Terminal; codex: CodexTerminal };

  #isOpen = false;

  constructor(parts: DispatcherParts) {
    this.#parts = parts;
    this.#turns = new Turns(parts);
    this.#terminals = { claude: claudeTerminal, codex: new CodexTerminal(parts) };
  }

  /** How the message would run without permission prompts, if it would. Refuses what cannot be sent. */
  async examine(session: SharedSession, fork: boolean): Promise<string | undefined> {
    const open = fork ? undefined : (await this.#parts.liveness.activities()).get(session.id);
    if (open && open.where !== 'homeport') {
      const risk = await this.#terminals[session.agent].examine({ session, open });
      // Auto mode stops at destructive actions, which is all that such a project asks.
      if (risk === IN_AUTO_MODE && asksOnlyDestructive(this.#parts, session.folder)) return undefined;
      return risk ?? folderRisk(this.#parts, session.folder);
    }
    if (!session.folder.exists)
      throw new Refusal(
        `Its folder ${session.folder.shown} is gone, so it cannot be resumed. start_agent_session begins a new one.`,
      );
    agentProgram(session.agent, this.#parts);
    return folderRisk(this.#parts, session.folder);
  }

  async send(
    session: SharedSession,
    message: Message,
    fork: boolean,
    context: CallContext,
  ): Promise<Delivery> {
    const { id, agent, folder } = session;
    if (fork) return this.run({ kind: 'fork', agent, folder, source: id, message }, context);
    const sender = this.#sender(context);
    const open = (await this.#parts.liveness.activities()).get(id);
    if (open && open.where !== 'homeport')
      return { id, ...(await this.#terminals[agent].send({ session, open }, message, sender)) };
    const [turn, next] = this.#turns.of(id);
    if (!next && (await turn?.add(message, sender.access)))
      return {
        id,
        outcome: 'delivered',
        text: 'Added to the turn that Homeport is running, which reads it after its current step.',
      };
    return this.run({ kind: 'resume', agent, folder, source: id, message }, context);
  }

  /** Runs a turn, and answers as soon as it is under way or queued. */
  async run(order: Omit<Order, 'id' | 'caller' | 'access'>, context: CallContext): Promise<Delivery> {
    const { kind, agent, source } = order;
    const id = kind === 'resume' ? source : agent === 'claude' ? randomUUID() : undefined;
    const turn = this.#turns.submit({ ...order, id, ...this.#sender(context) });
    const [began, replied, ended] = [once(turn, 'began'), once(turn, 'replied'), once(turn, 'ended')];
    const isQueued = turn.state === 'queued';
    if (!isQueued) {
      await within(START_MS, Promise.race([began, ended]));
      await within(FIRST_REPLY_MS, Promise.race([replied, ended]));
      await this.#untilWritten(turn);
    }
    if (turn.failure) throw turn.failure;
    if (turn.stopped) throw new Refusal(turn.stopped);
    const delivery = deliveryOf(turn, this.#turns.queued.indexOf(turn));
    if (isQueued) this.repeats.keepUntil(delivery, Promise.race([began, ended]));
    void ended.then(() => this.#afterTurn(turn, delivery));
    return delivery;
  }

  /** `id` may be that of a turn with no transcript yet. Undefined if Homeport has no turn for it. */
  async interruptOwn(id: string): Promise<Interruption | undefined> {
    const turns = this.#turns.of(id);
    if (turns.length === 0) return undefined;
    const queued = turns.filter(({ state }) => state === 'queued').length;
    await this.#turns.end(turns, (turn) => turn.interrupt());
    this.repeats.forget(id);
    const parts = [
      queued < turns.length && 'Interrupted.',
      queued > 0 && `Dropped ${count(queued, 'queued message')}.`,
    ];
    return { id, outcome: 'stopped', text: parts.filter(Boolean).join(' ') };
  }

  async interrupt(session: SharedSession, context: CallContext): Promise<Interruption> {
    const { id, agent } = session;
    const own = await this.interruptOwn(id);
    if (own) return own;
    const look = async (): Promise<OpenSession | undefined> =>
      (await this.#parts.liveness.elsewhere()).get(id);
    if ((await look())?.state === 'idle') await sleep(STATUS_LAG_MS);
    const open = await look();
    if (!open || open.state === 'idle')
      return { id, outcome: 'idle', text: `Nothing to interrupt: it is ${open ? 'idle' : 'closed'}.` };
    const result = await this.#terminals[agent].interrupt({ session, open }, this.#sender(context));
    this.repeats.forget(id);
    return { id, ...result };
  }

  open(): void {
    this.#isOpen = true;
  }

  close(): Promise<void> {
    this.#isOpen = false;
    this.#terminals.codex.close();
    return this.#turns.close();
  }

  /** The caller's next call may name the new session, whose transcript appears a moment after it begins. */
  async #untilWritten(turn: Turn): Promise<void> {
    const { sessions, guard } = this.#parts;
    for (
      const deadline = Date.now() + WRITTEN_MS;
      turn.state === 'running' && Date.now() < deadline;
      await sleep(25)
    )
      if (await sessions.tryFind(turn.id ?? '', guard).catch(() => true)) return;
  }

  #sender({ caller, signal }: CallContext): Sender {
    if (!this.#isOpen)
      throw new Refusal('The gateway is not running, and a turn needs it. Start it with: homeport start');
    // A signal that is asked for after a revocation would never fire.
    signal.throwIfAborted();
    const access =
      caller.kind === 'connector' ? this.#parts.connectors.signal(caller.id, 'pc.agents') : undefined;
    return { caller, signal, access };
  }

  /** The call has long been answered, so the owner is told. */
  #afterTurn({ id, order, failure, stopped }: Turn, delivery: Delivery): void {
    if (failure || stopped) this.repeats.forget(delivery);
    if (!failure) return;
    const message = `A turn in ${order.folder.shown} did not finish. ${failure.message}`;
    try {
      this.#parts.notifications.add({
        severity: 'important',
        source: 'agents',
        message,
        link: id && `/sessions/${id}`,
      });
    } catch (error) {
      this.#parts.log.error({ err: error }, 'a failed turn could not be reported');
    }
  }
}
