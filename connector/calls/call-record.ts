import type { Ledger } from '../../audit/ledger.ts';
import type { Entry } from '../../audit/record.ts';
import type { Tally } from '../../audit/tally.ts';
import { Refusal } from '../../policy/refusal.ts';
import type { Log } from '../state/log.ts';
import { randomText } from '../state/secrets.ts';
import type { Caller } from './caller.ts';
import { Interrupted } from './executions.ts';
import { recordedArguments, recordedText } from './recorded-arguments.ts';
import { errorReply } from './reply.ts';
import type { Reply } from './result.ts';
import type { Tool } from './tool.ts';

interface Call {
  caller: Caller;
  name: string;
  args: Readonly<Record<string, unknown>>;
  tool: Tool | undefined;
}

interface Parts {
  ledger: Ledger;
  tally: Tally;
  log: Log;
}

const UNWRITABLE = 'The audit log cannot be written';
const REMEDY = 'The owner should check the free space and rights of the state folder.';

/** One call's entries in the ledger. No record, no call. */
export class CallRecord {
  readonly startedAt = performance.now();
  readonly #parts: Parts;
  readonly #call: Call;
  #first: number | undefined;
  #hasActed = false;

  constructor(parts: Parts, call: Call) {
    this.#parts = parts;
    this.#call = call;
  }

  /** Written before a call acts. */
  async intent(): Promise<void> {
    if (!(await this.#append({ outcome: 'started' })))
      throw new Refusal(`${UNWRITABLE}, so nothing was done. ${REMEDY}`);
    this.#hasActed = true;
  }

  /** Returns the reply once its record is on the disk, and withholds it otherwise. */
  async outcome(outcome: Entry['outcome'], reply: Reply, detail?: string): Promise<Reply> {
    const { caller, tool } = this.#call;
    if (tool?.tallied && outcome === 'ok') {
      this.#parts.tally.count(`${tool.name} by ${caller.id}`, 'ok');
      return reply;
    }
    const written = await this.#append({
      outcome,
      detail: detail && recordedText(detail, 300),
      ms: Math.round((performance.now() - this.startedAt) * 10) / 10,
      bytes: Buffer.byteLength(reply.text) + (reply.image?.base64.length ?? 0),
    });
    if (written || tool?.effect === 'stops' || reply.text.startsWith(UNWRITABLE)) return reply;
    const fate = !this.#hasActed
      ? 'the call was refused'
      : 'the result of the call, which did run, is withheld';
    return errorReply(`${UNWRITABLE}, so ${fate}. ${REMEDY}`);
  }

  /** The reply for a refusal. For any other error the caller gets an id, and the log the detail. */
  failure(error: unknown): Promise<Reply> {
    const finish = (outcome: Entry['outcome'], reply: Reply): Promise<Reply> =>
      this.outcome(outcome, reply, reply.text);
    if (error instanceof Interrupted && this.#hasActed) {
      return finish(
        'ended',
        errorReply(`${error.message} It had begun, so it may have partly run: check before you repeat it.`),
      );
    }
    if (error instanceof Refusal) return finish('refused', errorReply(error.message));
    const id = randomText(8);
    this.#parts.log.error({ err: error, id }, 'a call failed');
    return finish(
      'error',
      errorReply(`Homeport hit an unexpected error, id ${id}. The owner finds the detail in gateway.log.`),
    );
  }

  async #append(facts: Pick<Entry, 'outcome' | 'detail' | 'ms' | 'bytes'>): Promise<boolean> {
    const { caller, name, args, tool } = this.#call;
    try {
      const seq = await this.#parts.ledger.append({
        kind: caller.kind === 'owner' && tool?.scope === 'owner' ? 'owner' : 'call',
        caller: (caller.device ?? caller).id,
        callerName: (caller.device ?? caller).name,
        action: tool?.name ?? recordedText(name, 64),
        args: recordedArguments(tool, args),
        ...facts,
        follows: this.#first,
      });
      this.#first ??= seq;
      return true;
    } catch (error) {
      this.#parts.log.error({ err: error }, 'the audit log cannot be written');
      return false;
    }
  }
}
