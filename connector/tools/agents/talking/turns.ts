import { once } from 'node:events';
import { Refusal } from '../../../../policy/refusal.ts';
import { Turn, type Order, type TurnParts } from './turn.ts';

/** The turns that Homeport runs: a few at once, one for each session, and the rest in order. */
export class Turns {
  readonly #parts: TurnParts;
  #turns: Turn[] = [];

  constructor(parts: TurnParts) {
    this.#parts = parts;
  }

  get queued(): Turn[] {
    return this.#turns.filter(({ state }) => state === 'queued');
  }

  /** The one that runs comes first. */
  of(id: string): Turn[] {
    return this.#turns.filter((turn) => turn.id === id || turn.ticket === id);
  }

  submit(order: Order): Turn {
    const { agentQueue } = this.#parts.settings.current.limits;
    if (this.queued.filter((turn) => turn.order.caller.id === order.caller.id).length >= agentQueue) {
      throw new Refusal(
        `${agentQueue} of your turns are queued already (limits.agentQueue). Wait, or interrupt a session.`,
      );
    }
    const turn = new Turn(order, this.#parts);
    this.#turns.push(turn);
    turn.once('ended', () => {
      this.#turns = this.#turns.filter((other) => other !== turn);
      this.#show(turn);
      // Later, so that whatever ends a whole queue has done so first.
      queueMicrotask(() => this.#advance());
    });
    this.#advance();
    this.#show(turn);
    return turn;
  }

  /** Resolves when their processes are gone. */
  async end(turns: readonly Turn[], how: (turn: Turn) => void): Promise<void> {
    const ended = turns.map((turn) => once(turn, 'ended'));
    turns.forEach(how);
    await Promise.all(ended);
  }

  close(): Promise<void> {
    return this.end(this.#turns, (turn) => turn.kill('The gateway stopped.'));
  }

  #advance(): void {
    for (const turn of this.queued) {
      if (this.#turns.length - this.queued.length >= this.#parts.settings.current.limits.agentTurns) return;
      if (turn.id !== undefined && this.of(turn.id)[0] !== turn) continue;
      void turn.run(() => this.#show(turn));
      this.#show(turn);
    }
  }

  #show({ id }: Turn): void {
    if (id === undefined) return;
    const [turn] = this.of(id);
    const open = turn && { ...turn.activity, agent: turn.order.agent, since: Date.now() };
    this.#parts.liveness.noteOwn(id, open && { ...open, where: 'homeport' });
  }
}
