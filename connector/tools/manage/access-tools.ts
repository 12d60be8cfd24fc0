import * as z from 'zod';
import { lastCallTime } from '../../../audit/query.ts';
import type { Database } from '../../../audit/schema.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { SCOPES } from '../../../policy/scopes.ts';
import { ago, columns } from '../../calls/phrases.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Approvals } from '../../owner/approvals.ts';
import type { Connector, Connectors } from '../../state/connectors.ts';
import { CODE_MINUTES, type PairingCodes } from '../../state/pairing-codes.ts';
import { visible } from '../../system/terminal-text.ts';

const scope = z.enum(SCOPES);

export function accessTools(parts: {
  connectors: Connectors;
  codes: PairingCodes;
  audit: Database;
  approvals: Approvals;
}): Tool[] {
  const { connectors, codes, audit, approvals } = parts;
  const find = (id: string): Connector => {
    const connector = connectors.find(id);
    if (!connector)
      throw new Refusal(`There is no connector with the id ${id}. To list them: homeport connectors`);
    return connector;
  };
  return [
    defineTool({
      name: 'create_pairing_code',
      scope: 'owner',
      effect: 'acts',
      description: 'A one-time code for the consent page.',
      input: {},
      run: () => ({ text: `It works once, within ${CODE_MINUTES} minutes.`, data: { code: codes.issue() } }),
    }),
    defineTool({
      name: 'create_token',
      scope: 'owner',
      effect: 'acts',
      description: 'A bearer token for a client that sends a header.',
      input: { name: z.string().trim().min(1).max(64), scopes: z.array(scope).min(1) },
      run({ name, scopes }) {
        const data = connectors.issueToken(visible(name), scopes);
        const text = `Connector ${data.id} has ${scopes.join(', ')}. Its token is shown only this once; send it in the Authorization header, after the word Bearer.`;
        return { text, data };
      },
    }),
    defineTool({
      name: 'list_connectors',
      scope: 'owner',
      effect: 'reads',
      description: 'Who has access.',
      input: {},
      run() {
        const data = connectors
          .list()
          .map((known) => ({ ...known, lastCallAt: lastCallTime(audit, known.id) ?? null }));
        const rows = data.map(({ id, name, kind, scopes, asks, lastCallAt }) => [
          id,
          name,
          kind,
          lastCallAt ? ago(Date.parse(lastCallAt)) : 'never',
          `${scopes.join(',') || 'none'}${asks === 'destructive' ? ' (asks only if destructive)' : ''}`,
        ]);
        const table = columns([['ID', 'NAME', 'KIND', 'LAST CALL', 'SCOPES'], ...rows]);
        return { text: rows.length > 0 ? table : 'No connector has access. To add one: homeport pair', data };
      },
    }),
    defineTool({
      name: 'allow_scope',
      scope: 'owner',
      effect: 'acts',
      description: 'Gives a connector a scope.',
      input: { id: z.string(), scope },
      run({ id, scope: given }) {
        connectors.setScope(find(id), given, true);
        const data = find(id);
        return {
          text: `${data.name} now has ${given}. Refresh the connector in the chat's settings to load its tools.`,
          data,
        };
      },
    }),
    defineTool({
      name: 'deny_scope',
      scope: 'owner',
      effect: 'stops',
      description: 'Takes a scope from a connector, and ends the work that needed it.',
      input: { id: z.string(), scope },
      run({ id, scope: taken }) {
        connectors.setScope(find(id), taken, false);
        const data = find(id);
        return { text: `${data.name} no longer has ${taken}.`, data };
      },
    }),
    defineTool({
      name: 'set_asking',
      scope: 'owner',
      effect: 'acts',
      description: "Sets which of a connector's actions wait for approval.",
      input: { id: z.string(), when: z.enum(['always', 'destructive']) },
      run({ id, when }) {
        connectors.setAsks(find(id), when);
        const data = find(id);
        const effect =
          when === 'always'
            ? 'asks before every action.'
            : 'asks only before destructive actions. Any other command now runs as you at once, and can read or send whatever you can.';
        return { text: `${data.name} ${effect}`, data };
      },
    }),
    defineTool({
      name: 'revoke_connector',
      scope: 'owner',
      effect: 'stops',
      description: "Ends a connector's access and its work in flight.",
      input: { id: z.string() },
      run({ id }) {
        const { name } = find(id);
        connectors.revoke(id);
        return { text: `${name} (${id}) is revoked.`, data: { id, revoked: true } };
      },
    }),
    defineTool({
      name: 'pause',
      scope: 'owner',
      effect: 'stops',
      description: 'Refuses every connector, and ends their work in flight.',
      input: {},
      run() {
        try {
          connectors.setPaused(true);
        } finally {
          // Those of the local agents too, which no connector's access covers.
          approvals.rejectAll(new Refusal('The owner paused Homeport, so nothing was done.'));
        }
        return {
          text: 'Paused: every connector is refused until you run: homeport resume',
          data: { paused: true },
        };
      },
    }),
    defineTool({
      name: 'resume',
      scope: 'owner',
      effect: 'acts',
      description: 'Lets connectors call again.',
      input: {},
      run() {
        connectors.setPaused(false);
        return { text: 'Resumed: connectors can call again.', data: { paused: false } };
      },
    }),
  ];
}
