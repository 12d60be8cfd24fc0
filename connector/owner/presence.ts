import { once } from 'node:events';
import { Refusal } from '../../policy/refusal.ts';
import type { Lease } from '../helper/lease.ts';
import type { Config } from '../state/settings-schema.ts';
import type { Settings } from '../state/settings.ts';

export interface Whereabouts {
  mode: Config['presence'];
  atPc: boolean;
  /** How that is known, as a sentence. */
  because: string;
}

/** A look at the desktop starts a process, so one look serves for this long. */
const FRESH_MS = 10_000;
const LOOK_MS = 3000;

/** Whether the owner is at the PC. Unknown counts as away. */
export class Presence {
  readonly #parts: { settings: Settings; lease: Lease };
  #typedAt = 0;
  #lastLook: { at: number; atPc: Promise<boolean> } | undefined;

  constructor(parts: { settings: Settings; lease: Lease }) {
    this.#parts = parts;
  }

  /** A prompt was typed to an agent. While a connector has the keyboard, that says nothing of the owner. */
  noteTypedPrompt(): void {
    if (!this.#parts.lease.holder) this.#typedAt = Date.now();
  }

  /** As `now`, for a caller that asks often. It never fails, and never waits long. */
  recent(): Promise<boolean> {
    const known = this.#withoutLooking();
    if (known) return Promise.resolve(known.atPc);
    if (!this.#lastLook || Math.abs(Date.now() - this.#lastLook.at) > FRESH_MS) {
      const signal = AbortSignal.timeout(LOOK_MS);
      const looked = this.now(signal).then(
        ({ atPc }) => atPc,
        () => false,
      );
      this.#lastLook = {
        at: Date.now(),
        atPc: Promise.race([looked, once(signal, 'abort').then(() => false)]),
      };
    }
    return this.#lastLook.atPc;
  }

  async now(signal: AbortSignal): Promise<Whereabouts> {
    const known = this.#withoutLooking();
    if (known) return known;
    const { settings, lease } = this.#parts;
    const { presence: mode, limits } = settings.current;
    const obstacle = await lease.examine(signal).then(
      (found) => found.obstacle,
      (error: unknown) => {
        if (error instanceof Refusal) return error.message;
        throw error;
      },
    );
    if (obstacle !== null) return { mode, atPc: false, because: obstacle };
    const atPc = Date.now() - lease.history.last('ownerInput') < limits.presenceSeconds * 1000;
    const because = `${atPc ? 'Your' : 'No'} mouse or keyboard input was seen in the last ${limits.presenceSeconds} s.`;
    return { mode, atPc, because };
  }

  #withoutLooking(): Whereabouts | undefined {
    const { presence: mode, limits } = this.#parts.settings.current;
    if (mode !== 'auto') return { mode, atPc: mode === 'home', because: 'You said so.' };
    if (Math.abs(Date.now() - this.#typedAt) >= limits.presenceSeconds * 1000) return undefined;
    return {
      mode,
      atPc: true,
      because: `You typed a prompt to an agent in the last ${limits.presenceSeconds} s.`,
    };
  }
}
