import type { Scope } from '../../policy/scopes.ts';

/** Who makes a call. A connector's rights are not here: they are read from its record each time. */
export interface Caller {
  /** An `agent` is a coding agent on this PC, which comes by the control socket. */
  readonly kind: 'connector' | 'agent' | 'owner';
  readonly id: string;
  readonly name: string;
  /** An agent's own session, where it is known. */
  readonly session?: string | undefined;
  /** Set when one of the caller's watches makes the call. */
  readonly watch?: { readonly id: string; readonly name: string } | undefined;
  /** The paired device from which the owner calls. */
  readonly device?: { readonly id: string; readonly name: string; readonly atThisPc: boolean } | undefined;
}

export const OWNER: Caller = { kind: 'owner', id: 'owner', name: 'owner' };

/** `any` is open to every caller. `agent` and `owner` cannot be granted. */
export type ToolScope = Scope | 'any' | 'agent' | 'owner';

/** Whether a connector can ever call a tool of this scope. */
export const isPublic = (scope: ToolScope): scope is Scope | 'any' => scope !== 'owner' && scope !== 'agent';
