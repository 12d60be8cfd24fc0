import { Refusal } from '../../../policy/refusal.ts';
import { isPublic, type Caller } from '../../calls/caller.ts';
import { checkRights } from '../../calls/rights.ts';
import type { Tool } from '../../calls/tool.ts';
import { PAUSED, REVOKED, type Connectors } from '../../state/connectors.ts';
import type { WatchType } from './watch-type.ts';

export interface Claim {
  creator: Caller;
  type: WatchType;
  wakes: boolean;
}

export type Standing = { is: 'allowed' | 'paused' | 'revoked' } | { is: 'refused'; why: string };

/** What a watch may do is what its creator may do at this moment, by the check that every call passes. */
export class WatchRights {
  readonly #connectors: Connectors;
  readonly #tools: () => readonly Tool[];
  #byName: ReadonlyMap<string, Tool> | undefined;

  constructor(connectors: Connectors, tools: () => readonly Tool[]) {
    this.#connectors = connectors;
    this.#tools = tools;
  }

  tool(name: string): Tool | undefined {
    return (this.#byName ??= new Map(this.#tools().map((tool) => [tool.name, tool]))).get(name);
  }

  check(claim: Claim): void {
    for (const name of this.#needed(claim))
      checkRights(this.#connectors, claim.creator, name, this.tool(name));
  }

  standing(claim: Claim): Standing {
    try {
      this.check(claim);
      return { is: 'allowed' };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const why = error.message;
      return why === PAUSED ? { is: 'paused' } : why === REVOKED ? { is: 'revoked' } : { is: 'refused', why };
    }
  }

  /** One fires when the connector is revoked or paused, or loses a scope that the watch needs. */
  signals(claim: Claim): AbortSignal[] {
    if (claim.creator.kind !== 'connector') return [];
    const scopes = new Set(this.#needed(claim).flatMap((name) => this.tool(name)?.scope ?? []));
    return [...scopes].filter(isPublic).map((scope) => this.#connectors.signal(claim.creator.id, scope));
  }

  /** A local agent runs as the owner and holds no scopes. The path guard binds its watches all the same. */
  #needed({ creator, type, wakes }: Claim): string[] {
    const more = creator.kind === 'agent' ? [] : [type.reuses, wakes && 'send_agent_message'];
    return ['create_status_watch', ...more.filter((name) => typeof name === 'string')];
  }
}
