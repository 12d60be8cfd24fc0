import type { Facts } from '../state/facts.ts';
import type { Log } from '../state/log.ts';

type Moment = 'takeover' | 'ownerInput' | 'controlEnd';

/** When the owner and Homeport last used the desktop. It is saved, so a restart forgets no takeover. */
export class InputHistory {
  readonly #parts: { facts: Facts; log: Log };
  readonly #times = new Map<Moment, number>();

  constructor(parts: { facts: Facts; log: Log }) {
    this.#parts = parts;
  }

  /** Zero if it never happened. After the clock was set back past it, it counts from now. */
  last(moment: Moment): number {
    const time = this.#times.get(moment) ?? Number(this.#parts.facts.get(`desktop.${moment}`) ?? 0);
    const now = Date.now();
    if (time > now) this.note(moment, now);
    return Math.min(time, now);
  }

  note(moment: Moment, time = Date.now()): void {
    this.#times.set(moment, time);
    try {
      this.#parts.facts.set(`desktop.${moment}`, String(time));
    } catch (error) {
      this.#parts.log.error({ err: error }, 'the time of desktop input was not saved');
    }
  }
}
