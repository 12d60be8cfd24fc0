import { EventEmitter } from 'node:events';
import type { SharedPath } from '../../../../policy/path-guard.ts';
import { errorMessage, Refusal } from '../../../../policy/refusal.ts';
import type { Caller } from '../../../calls/caller.ts';
import { duration } from '../../../calls/phrases.ts';
import { randomText } from '../../../state/secrets.ts';
import type { Host } from '../agent-process.ts';
import type { Liveness } from '../liveness/liveness.ts';
import type { Activity, Agent } from '../session.ts';
import { ClaudeTurn } from './claude-turn.ts';
import { CodexTurn } from './codex-turn.ts';
import type { Driver, Plan, Prompt, TurnEvents } from './driver.ts';
import type { Message } from './label.ts';
import { decide, type PromptParts } from './prompts.ts';

export interface TurnParts extends Host, PromptParts {
  liveness: Liveness;
}

export interface Order extends Omit<Plan, 'cwd'> {
  agent: Agent;
  folder: SharedPath;
  caller: Caller;
  /** Fires when the caller loses its access. */
  access: AbortSignal | undefined;
}

const INTERRUPT_MS = 5000;
const LOOK_MS = 500;

/** A turn that Homeport runs, from its place in the queue until its process is gone. */
export class Turn extends EventEmitter<{ began: []; replied: []; ended: [] }> {
  readonly order: Order;
  /** Names it while it has no session yet. */
  readonly ticket = `queued-${randomText(8)}`;
  id: string | undefined;
  state: 'queued' | 'starting' | 'running' | 'ended' = 'queued';
  /** Set if it ended by a fault. A stop that somebody asked for is none. */
  failure: Refusal | undefined;
  /** Why it was stopped, if it was. */
  stopped: string | undefined;
  readonly #parts: TurnParts;
  readonly #over = new AbortController();
  readonly #waits = new Set<Prompt>();
  #driver: Driver | undefined;
  #lingering: NodeJS.Timeout | undefined;

  constructor(order: Order, parts: TurnParts) {
    super();
    [this.order, this.id, this.#parts] = [order, order.id, parts];
    this.#endWith(order.access);
  }

  get activity(): Activity {
    if (this.state === 'queued') return { state: 'waiting', waitingFor: 'a free place in the queue' };
    const [prompt] = this.#waits;
    if (prompt)
      return {
        state: 'waiting',
        waitingFor: prompt.questions ? "the owner's answer" : "the owner's approval",
      };
    return { state: this.#lingering ? 'idle' : 'working' };
  }

  async run(onChange: () => void): Promise<void> {
    const { agent, folder } = this.order;
    const { guard, settings } = this.#parts;
    this.state = 'starting';
    const timers = [this.#limit(settings.current.limits.agentTurnSeconds, 'agentTurnSeconds')];
    try {
      // Both can change while it waits in the queue.
      if (await this.#isOpenElsewhere())
        throw new Refusal(
          'The session was opened on the PC meanwhile, so the message was not sent. Send it again.',
        );
      if (guard.clear(folder.real).real !== folder.real) throw new Refusal(`${folder.shown} has moved.`);
      if (this.#over.signal.aborted) return;
      const Kind = agent === 'claude' ? ClaudeTurn : CodexTurn;
      this.#driver = new Kind({ ...this.order, cwd: folder.real }, this.#parts, this.#events(onChange));
      if (agent === 'claude') timers.push(setInterval(() => void this.#yieldToTerminal(), LOOK_MS));
      const failure = await this.#driver.done;
      if (this.stopped === undefined) this.failure = failure;
    } catch (error) {
      this.failure = new Refusal(errorMessage(error));
    } finally {
      for (const timer of [...timers, this.#lingering]) clearTimeout(timer);
      this.#end();
    }
  }

  /** Hands a further message to the running turn, which then ends with that sender's access too. */
  async add(message: Message, access: AbortSignal | undefined): Promise<boolean> {
    const isTaken =
      this.state === 'running' && this.stopped === undefined && (await this.#driver?.add(message));
    if (isTaken) this.#endWith(access);
    return isTaken === true;
  }

  interrupt(): void {
    if (this.state !== 'running') return this.kill('It was interrupted.');
    this.stopped ??= 'It was interrupted.';
    this.#driver?.interrupt();
    setTimeout(() => this.kill('It was interrupted.'), INTERRUPT_MS).unref();
  }

  kill(why: string): void {
    if (this.state === 'ended') return;
    this.stopped ??= why;
    this.#over.abort(new Refusal(why));
    this.#driver?.kill();
    if (this.state === 'queued') this.#end();
  }

  #end(): void {
    this.state = 'ended';
    this.#over.abort(new Refusal('The turn ended.'));
    this.emit('ended');
  }

  #endWith(access: AbortSignal | undefined): void {
    const kill = (): void => this.kill(errorMessage(access?.reason));
    if (access?.aborted) queueMicrotask(kill);
    access?.addEventListener('abort', kill, { signal: this.#over.signal });
  }

  #fail(why: string): void {
    if (this.stopped === undefined) this.failure = new Refusal(why);
    this.kill(why);
  }

  #limit(seconds: number, name: string): NodeJS.Timeout {
    return setTimeout(
      () => this.#fail(`It was ended after ${duration(seconds * 1000)} (limits.${name}).`),
      seconds * 1000,
    );
  }

  async #isOpenElsewhere(): Promise<boolean> {
    return this.order.kind === 'resume' && (await this.#parts.liveness.elsewhere()).has(this.id ?? '');
  }

  /** Claude Code lets a terminal open a session that is running, and both would then write it. */
  async #yieldToTerminal(): Promise<void> {
    const open = (await this.#parts.liveness.elsewhere()).get(this.id ?? '');
    if (open && (open.isContested || open.where !== 'program'))
      this.#fail('It was ended because the session was opened on the PC.');
  }

  #events(onChange: () => void): TurnEvents {
    return {
      began: (id) => {
        [this.id, this.state] = [id, 'running'];
        onChange();
        this.emit('began');
      },
      replied: () => void this.emit('replied'),
      lingers: (isSo) => {
        clearTimeout(this.#lingering);
        this.#lingering = isSo
          ? this.#limit(this.#parts.settings.current.limits.jobSeconds, 'jobSeconds')
          : undefined;
        onChange();
      },
      ask: async (prompt, withdrawn) => {
        const onWait = (): void => {
          this.#waits.add(prompt);
          onChange();
          this.emit('replied');
        };
        const signal = AbortSignal.any([withdrawn, this.#over.signal]);
        const answer = await decide(this.#parts, { ...this.order, session: this.id }, prompt, {
          signal,
          onWait,
        });
        if (this.#waits.delete(prompt)) onChange();
        return answer;
      },
    };
  }
}
