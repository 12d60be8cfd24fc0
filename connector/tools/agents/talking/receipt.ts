import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** `queued`: the session has it, and reads it when it can. */
export type Receipt = 'read' | 'queued' | 'held' | undefined;

const LOOK_MS = 40;
/** An idle session notes a message as queued just before it reads it. */
const QUEUED_MS = 400;

// The quotes are escaped inside a message's text, so no message can pass for one of these records.
function receiptIn(line: Buffer, mark: string): Receipt {
  if (line.includes('"subtype":"informational"') && line.includes('Held peer message')) return 'held';
  if (!line.includes(mark)) return undefined;
  return line.includes('"type":"queue-operation"') ? 'queued' : 'read';
}

/** A terminal does not acknowledge a message, so its transcript is watched for the message's mark. */
export async function sendAndConfirm(
  { transcript, mark, waitMs }: { transcript: string; mark: string; waitMs: number },
  send: () => Promise<unknown>,
): Promise<Receipt> {
  let start = statSync(transcript).size;
  await send();
  let receipt: Receipt;
  for (let deadline = Date.now() + waitMs; Date.now() < deadline; await sleep(LOOK_MS)) {
    let rest = await buffer(createReadStream(transcript, { start })).catch(() => Buffer.alloc(0));
    for (let end = rest.indexOf(10); end >= 0; rest = rest.subarray(end + 1), end = rest.indexOf(10)) {
      const found = receiptIn(rest.subarray(0, end), mark);
      start += end + 1;
      if (found === 'read' || found === 'held') return found;
      if (found && !receipt) [receipt, deadline] = [found, Date.now() + QUEUED_MS];
    }
  }
  return receipt;
}
