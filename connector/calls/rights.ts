import { Refusal } from '../../policy/refusal.ts';
import type { Lease } from '../helper/lease.ts';
import { PAUSED, REVOKED, type Connectors } from '../state/connectors.ts';
import { isPublic, type Caller } from './caller.ts';
import type { Proposal, Tool } from './tool.ts';

export const isForAgents = (tool: Tool): boolean => tool.scope === 'agent' || tool.local === true;

/** The tool, if the caller may use it at this moment. To others, the owner's tools do not exist. */
export function checkRights(
  connectors: Connectors,
  caller: Caller,
  name: string,
  tool: Tool | undefined,
): Tool {
  if (tool && caller.kind === 'owner') return tool;
  if (tool && caller.kind === 'agent' && isForAgents(tool)) return tool;
  const connector = caller.kind === 'connector' ? connectors.find(caller.id) : undefined;
  if (caller.kind === 'connector' && !connector) throw new Refusal(REVOKED);
  if (connector && connectors.paused) throw new Refusal(PAUSED);
  if (!connector || !tool || !isPublic(tool.scope))
    throw new Refusal(`There is no tool named ${name.slice(0, 1000)}.`);
  if (tool.scope === 'any' || connector.scopes.includes(tool.scope)) return tool;
  throw new Refusal(
    `${name} needs the ${tool.scope} scope, which this connector lacks. The owner can allow it: homeport connectors allow ${caller.id} ${tool.scope}`,
  );
}

/** What a console on this PC can still stop. Revoking the owner's phone, say, would help whoever has the mouse. */
const BRAKES = ['pause', 'reject', 'stop_desktop_control'];

/** Whoever has the keyboard could be typing the owner's commands, so those can then only look or stop. */
export function checkOwnersHand(lease: Pick<Lease, 'holder'>, caller: Caller, tool: Tool): void {
  const { holder } = lease;
  if (!holder || caller.kind !== 'owner' || tool.effect === 'reads') return;
  if (caller.device?.atThisPc === false) return;
  if (caller.device ? BRAKES.includes(tool.name) : tool.effect === 'stops') return;
  // These check for themselves that the lease is the caller's.
  if (tool.scope === 'pc.desktop' && !caller.device) return;
  throw new Refusal(
    `${holder.name} controls the desktop, so nothing is approved or changed from this PC. Move the mouse, or run: homeport call stop_desktop_control`,
  );
}

/** Why a proposal must wait for the owner, or undefined if it need not. */
export function reasonToHold(
  connectors: Connectors,
  caller: Caller,
  { danger, waits }: Proposal,
): string | undefined {
  if (caller.kind === 'owner') return undefined;
  if (danger !== undefined) return `Counted as destructive: ${danger}`;
  if (waits !== undefined) return waits || undefined;
  return connectors.find(caller.id)?.asks === 'destructive'
    ? undefined
    : 'This connector asks before every action';
}
