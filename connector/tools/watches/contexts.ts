import type { PathGuard } from '../../../policy/path-guard.ts';
import type { Settings } from '../../state/settings.ts';
import type { Programs } from '../../system/programs.ts';
import type { Machine } from '../machine/machine.ts';
import { Scanner } from './logs/scanner.ts';
import type { Claim, WatchRights } from './rights.ts';
import { Round } from './round.ts';
import type { CheckContext, Sources } from './watch-type.ts';

interface Parts extends Sources {
  settings: Settings;
  guard: PathGuard;
  programs: Programs;
  machine: Machine;
  rights: WatchRights;
}

/** Gives each check what a call of its creator would get. */
export class Contexts {
  readonly #parts: Parts;
  readonly #closing = new AbortController();
  readonly #scanners = new Map<string, Scanner>();
  #systemZone: string | undefined;
  #wokeAt = -Infinity;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  noteWaking(): void {
    this.#wokeAt = performance.now();
  }

  round(): Round {
    return new Round(this.#parts, this.#closing.signal);
  }

  for({ creator, type }: Claim, signal: AbortSignal, round = this.round()): CheckContext {
    const { settings, guard, programs, rights, sessions, liveness } = this.#parts;
    const { limits, watches } = settings.current;
    // Under another id its commands get shells of their own, and the creator's calls never wait for them.
    const caller = { ...creator, id: `watches of ${creator.id}` };
    const scanner = this.#scanners.get(creator.id) ?? new Scanner();
    this.#scanners.set(creator.id, scanner);
    const call = { caller, signal, guard, programs, limits, maxBytes: limits.maxResultBytes };
    return {
      ...call,
      sessions,
      liveness,
      round,
      scanner,
      timeZone: () =>
        watches.timeZone ||
        (this.#systemZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'),
      awakeMs: performance.now() - this.#wokeAt,
      async reuse(args) {
        const bound = rights.tool(type.reuses ?? '')?.bind(args);
        for (const path of bound?.paths ?? []) path.clear(guard);
        const outcome = bound && 'run' in bound ? await bound.run(call) : undefined;
        if (!outcome || 'relay' in outcome) throw new Error(`A ${type.name} watch cannot run ${type.reuses}`);
        return outcome;
      },
    };
  }

  close(): void {
    this.#closing.abort();
    for (const scanner of this.#scanners.values()) scanner.close();
  }
}
