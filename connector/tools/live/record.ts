// What is kept of a viewing: a record in the audit log, and how it was carried, for the doctor.
import * as z from 'zod';
import type { Ledger } from '../../../audit/ledger.ts';
import type { Holder } from '../../helper/control.ts';
import type { Facts } from '../../state/facts.ts';
import type { Log } from '../../state/log.ts';
import { FAILURES, TRANSPORTS } from './transports.ts';
import type { Viewing } from './viewing.ts';

const FACT = 'video.lastViewing';

export const failuresSchema = z.partialRecord(z.enum(TRANSPORTS), z.enum(FAILURES));
const lastSchema = z.object({ at: z.number(), transport: z.enum(TRANSPORTS), failures: failuresSchema });

export function lastViewing(facts: Facts): z.output<typeof lastSchema> | undefined {
  return lastSchema.safeParse(JSON.parse(facts.get(FACT) ?? 'null')).data;
}

export function recordViewing(
  { ledger, facts, log }: { ledger: Ledger; facts: Facts; log: Log },
  holder: Holder,
  { frames, bytes, report, startedAt }: Viewing,
  why: string,
): void {
  // By what was sent, and not by the card's word.
  const used = TRANSPORTS.filter((transport) => frames[transport] > 0);
  const written = ledger.append({
    kind: 'call',
    caller: holder.id,
    callerName: holder.name,
    action: 'live_view',
    args: {
      transport: used[0] ?? 'none',
      frames: used.reduce((sum, transport) => sum + frames[transport], 0),
      ...(used.length > 1 && { framesBy: Object.fromEntries(used.map((each) => [each, frames[each]])) }),
    },
    outcome: 'ok',
    detail: why,
    bytes,
    ms: Math.round(performance.now() - startedAt),
  });
  written.catch((error: unknown) => log.error({ err: error }, 'the audit log cannot be written'));
  try {
    if (report) facts.set(FACT, JSON.stringify({ at: Date.now(), ...report }));
  } catch (error) {
    log.error({ err: error }, 'the transport of the live view was not saved');
  }
}
