import { isIPv6 } from 'node:net';

/** A sign-in takes about ten requests. The costliest needs some 2 ms, so strangers get at most a fifth of a core. */
const PER_SECOND = 100;
const BURST = 300;
const MOST_WAITING = 1000;

type Waiter = (admitted: boolean) => void;

/**
 * The sender in an X-Forwarded-For header, whose address a tunnel puts last. Where that can be forged,
 * it wins only a place in the queue. In IPv6 one customer can have a whole /48, so that is the sender.
 */
export function laneOf(forwardedFor: string): string {
  const sender = forwardedFor.split(',').at(-1)?.trim() ?? '';
  if (!isIPv6(sender) || sender.includes('.')) return sender;
  const groups = sender.split('::')[0]?.split(':') ?? [];
  return [0, 1, 2].map((index) => Number.parseInt(groups[index] || '0', 16)).join(':');
}

/**
 * Lets strangers' requests in at a bounded pace. Each lane has its turn in rotation, so a flood in
 * one delays the others by little, and nobody is ever locked out for what someone else did.
 */
export class Turnstile {
  readonly #lanes = new Map<string, Waiter[]>();
  #waiting = 0;
  #allowance = BURST;
  #countedAt = performance.now();

  /** Resolves when it is this request's turn, or with false if too many wait. */
  enter(name: string): Promise<boolean> {
    return new Promise((resolve) => {
      const lane = this.#lanes.get(name) ?? [];
      lane.push(resolve);
      this.#lanes.set(name, lane);
      this.#waiting += 1;
      if (this.#waiting === 1) this.#admit();
      else if (this.#waiting > MOST_WAITING) this.#shed();
    });
  }

  #admit(): void {
    const now = performance.now();
    this.#allowance = Math.min(BURST, this.#allowance + ((now - this.#countedAt) * PER_SECOND) / 1000);
    this.#countedAt = now;
    // All that are due, since timers come late on a busy PC. A lane that is moved back comes round again.
    for (const [name, lane] of this.#lanes) {
      if (this.#allowance < 1) break;
      this.#allowance -= 1;
      this.#release(name, lane, true);
    }
    if (this.#waiting > 0) setTimeout(() => this.#admit(), 1000 / PER_SECOND).unref();
  }

  /** Turns away the oldest request of the longest lane. */
  #shed(): void {
    const longest = [...this.#lanes].reduce((a, b) => (b[1].length > a[1].length ? b : a));
    this.#release(...longest, false);
  }

  /** Answers a lane's first request, and moves the lane to the back. */
  #release(name: string, lane: Waiter[], admitted: boolean): void {
    this.#waiting -= 1;
    lane.shift()?.(admitted);
    this.#lanes.delete(name);
    if (lane.length > 0) this.#lanes.set(name, lane);
  }
}
