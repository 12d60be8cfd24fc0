import * as z from 'zod';
import { page } from '../../../audit/page.ts';
import { latest } from '../../../audit/query.ts';
import { GENESIS } from '../../../audit/record.ts';
import type { Database } from '../../../audit/schema.ts';
import { KINDS, OUTCOMES } from '../../../audit/vocabulary.ts';
import { OWNER } from '../../calls/caller.ts';
import { count } from '../../calls/phrases.ts';
import type { Pipeline } from '../../calls/pipeline.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { ChainCheck } from '../../owner/views.ts';
import type { Devices } from '../../state/devices.ts';
import { checkChain } from './chain-check.ts';

interface AuditParts {
  audit: Database;
  stateFolder: string;
  devices: Devices;
  pipeline(): Pipeline;
}

const name = z.string().trim().min(1).max(400).optional();
/** Records hold UTC to the millisecond, and are compared as text. */
const time = z.iso
  .datetime({ offset: true })
  .transform((typed) => new Date(typed).toISOString())
  .optional();

export function auditTools(parts: AuditParts): Tool[] {
  const { audit, devices, stateFolder } = parts;
  return [
    defineTool({
      name: 'query_audit',
      scope: 'owner',
      effect: 'reads',
      description:
        "A page of the audit log, newest first. The owner's own reads are left out unless asked for.",
      input: {
        caller: name,
        action: name,
        kind: z.enum(KINDS).optional(),
        outcome: z.enum(OUTCOMES).optional(),
        since: time,
        until: time,
        ownReads: z.boolean().default(false),
        before: z.int().optional(),
        limit: z.int().min(1).max(500).default(50),
      },
      async run({ ownReads, ...request }, { signal }) {
        const callers = [OWNER.id, ...devices.list().map(({ id }) => id)];
        const actions = parts.pipeline().tools.flatMap((tool) => (tool.effect === 'reads' ? tool.name : []));
        const without = ownReads || request.action ? undefined : { callers, actions };
        const data = await page(audit, { ...request, without }, signal);
        return {
          text: `${count(data.records.length, 'record')}${data.next ? `; older ones are before ${data.next}` : ''}.`,
          data,
        };
      },
    }),
    defineTool({
      name: 'check_audit_chain',
      scope: 'owner',
      effect: 'reads',
      description: 'Checks the whole audit log, and that it still holds a head that was kept elsewhere.',
      input: { head: z.object({ seq: z.int().min(0), hash: z.string().regex(/^[0-9a-f]{64}$/) }).optional() },
      async run({ head: earlier }, { signal }) {
        const found = await checkChain({ stateFolder, anchor: earlier }, signal);
        const { seq, hash } = found.ok ? found.head : (latest(audit, {}, 1)[0] ?? GENESIS);
        const data: ChainCheck = found.ok
          ? {
              status: 'intact',
              message: `The chain is intact: ${count(found.records, 'record')}.`,
              head: { seq, hash },
            }
          : { status: found.tooOld ? 'unknown' : 'changed', message: found.message, head: { seq, hash } };
        return { text: data.message, data };
      },
    }),
  ];
}
