import * as z from 'zod';
import { records } from '../../../audit/query.ts';
import type { AuditRecord } from '../../../audit/record.ts';
import type { Database } from '../../../audit/schema.ts';
import { PLACEHOLDER } from '../../../policy/redaction.ts';
import { Refusal } from '../../../policy/refusal.ts';
import { OWNER, type Caller } from '../../calls/caller.ts';
import type { Pipeline } from '../../calls/pipeline.ts';
import type { Result } from '../../calls/result.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';

const answer = (replay: 'ok' | 'refused' | 'skipped', text: string): Result => ({ text, data: { replay } });

/** The ledger keeps some arguments redacted, shortened or by length, and then the call is not known. */
function isWhole(value: unknown): boolean {
  if (typeof value === 'string') return !value.includes(PLACEHOLDER) && !value.endsWith('…');
  return typeof value !== 'object' || value === null || Array.isArray(value);
}

function reasonToSkip({ kind, args = {} }: AuditRecord, tool: Tool | undefined): string | undefined {
  if (kind !== 'call') return 'it is not a tool call';
  if (!tool || tool.scope === 'owner') return 'there is no such tool';
  if (tool.scope === 'any') return 'a job cannot be waited for again';
  if (tool.effect !== 'reads') return 'it is not read-only';
  return Object.values(args).every(isWhole) ? undefined : 'its arguments were not recorded whole';
}

export function replayTool(parts: { audit: Database; pipeline(): Pipeline }): Tool {
  return defineTool({
    name: 'replay_call',
    scope: 'owner',
    effect: 'reads',
    // It can run reads that need the passkey themselves.
    harmless: false,
    description: "Runs a recorded read-only call again, under today's policy.",
    input: { seq: z.int(), asOwner: z.boolean().default(false) },
    async run({ seq, asOwner }, { caller: owner, signal }) {
      const pipeline = parts.pipeline();
      const [record] = records(parts.audit, {}, seq - 1);
      if (record?.seq !== seq) throw new Refusal(`There is no record ${seq}.`);
      const reason = reasonToSkip(
        record,
        pipeline.tools.find(({ name }) => name === record.action),
      );
      if (reason) return answer('skipped', reason);
      try {
        const caller = { kind: 'connector', id: record.caller, name: record.callerName } satisfies Caller;
        if (!asOwner && record.caller !== OWNER.id) pipeline.authorize(caller, record.action);
      } catch (error) {
        if (error instanceof Refusal) return answer('refused', error.message);
        throw error;
      }
      // As the owner, so that the ledger never credits a connector with a call that it did not make.
      const reply = await pipeline.call(owner, record.action, record.args ?? {}, signal);
      return answer(reply.isError ? 'refused' : 'ok', reply.text);
    },
  });
}
