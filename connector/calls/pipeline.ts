import type { Ledger } from '../../audit/ledger.ts';
import type { Tally } from '../../audit/tally.ts';
import type { PathGuard } from '../../policy/path-guard.ts';
import { Refusal } from '../../policy/refusal.ts';
import type { Lease } from '../helper/lease.ts';
import type { Approvals } from '../owner/approvals.ts';
import type { Connectors } from '../state/connectors.ts';
import type { Log } from '../state/log.ts';
import { digest, randomText } from '../state/secrets.ts';
import type { Settings } from '../state/settings.ts';
import type { Programs } from '../system/programs.ts';
import { CallRecord } from './call-record.ts';
import { isPublic, type Caller } from './caller.ts';
import { Executions, type Execution } from './executions.ts';
import { getJobTool, Jobs, progress, type Held, type Job } from './jobs.ts';
import { Rates } from './rates.ts';
import { errorReply, toReply } from './reply.ts';
import type { Reply } from './result.ts';
import { checkOwnersHand, checkRights, reasonToHold } from './rights.ts';
import type { BoundCall, CallContext, Outcome, Proposal, Tool } from './tool.ts';
import { within } from './within.ts';

export interface PipelineParts {
  settings: Settings;
  connectors: Connectors;
  approvals: Approvals;
  lease: Lease;
  guard: PathGuard;
  programs: Programs;
  ledger: Ledger;
  tally: Tally;
  log: Log;
}

interface Call {
  caller: Caller;
  tool: Tool;
  bound: BoundCall;
  record: CallRecord;
  left: AbortSignal | undefined;
}

const STOPPING = 'The gateway is stopping. Try again when it is back.';
/** Long enough for a refusal to come back as one. The owner needs far longer, so the chat is told at once. */
const HELD_ANSWER_MS = 100;

/**
 * The one way that every call takes, from every listener:
 * caller → scope → rate → arguments → paths → approval → audit intent → run → redact → cap → audit outcome
 */
export class Pipeline {
  readonly tools: readonly Tool[];
  readonly #parts: PipelineParts;
  readonly #byName: ReadonlyMap<string, Tool>;
  readonly #jobs = new Jobs();
  readonly #rates = new Rates();
  readonly #executions = new Executions();
  #closed = false;

  constructor(parts: PipelineParts, tools: readonly Tool[]) {
    const getJob = getJobTool((caller, id) => {
      const job = this.#jobs.find(caller, id);
      // Not `authorize`: a job that finishes while the gateway stops has run, and its caller must hear so.
      checkRights(parts.connectors, caller, job.tool.name, job.tool);
      return job;
    });
    this.#parts = parts;
    this.tools = [...tools, getJob];
    this.#byName = new Map(this.tools.map((tool) => [tool.name, tool]));
  }

  /**
   * Never rejects: whatever goes wrong is a reply with `isError`.
   * `left` ends the call of an agent or a device that has gone. A connector's ends with its access.
   */
  async call(
    caller: Caller,
    name: string,
    args: Readonly<Record<string, unknown>>,
    left?: AbortSignal,
  ): Promise<Reply> {
    const { settings, guard, tally } = this.#parts;
    const { limits } = settings.current;
    const excess = caller.kind === 'owner' ? 0 : this.#rates.count(caller.id, limits);
    // The first call over the limit gets a record. The rest are counted, or they could fill the disk.
    if (excess > 1) {
      tally.count(`calls over the limit by ${caller.id}`);
      return errorReply(this.#rates.tooFast(caller.id, limits).message);
    }

    const record = new CallRecord(this.#parts, { caller, name, args, tool: this.#byName.get(name) });
    try {
      const tool = this.authorize(caller, name);
      if (excess > 0) throw this.#rates.tooFast(caller.id, limits);
      const bound = tool.bind(args);
      for (const path of bound.paths) path.clear(guard);
      const call = { caller, tool, bound, record, left };
      if ('propose' in bound) {
        const proposal = await this.#start(call, async (context) => bound.propose(context)).done;
        return await this.#hold(
          call,
          proposal,
          digest(JSON.stringify([name, proposal.title, proposal.detail])),
        );
      }
      return await this.#answer(
        call,
        this.#start(call, (context) => this.#run(call, context, () => bound.run(context))),
      );
    } catch (error) {
      return record.failure(error);
    }
  }

  /** The tool, or a refusal if the caller may not use it now. */
  authorize(caller: Caller, name: string): Tool {
    if (this.#closed) throw new Refusal(STOPPING);
    const tool = checkRights(this.#parts.connectors, caller, name, this.#byName.get(name));
    checkOwnersHand(this.#parts.lease, caller, tool);
    return tool;
  }

  /** Whether the caller has the right to a tool, for one tool that repeats another's facts. */
  allows(caller: Caller, name: string): boolean {
    try {
      return Boolean(checkRights(this.#parts.connectors, caller, name, this.#byName.get(name)));
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  /** Refuses new calls, gives running ones `graceMs` to finish, and then ends them. */
  async close(graceMs: number): Promise<void> {
    this.#closed = true;
    this.#parts.approvals.rejectAll(
      new Refusal('The gateway stopped before the owner answered, so nothing was done.'),
    );
    await this.#executions.drain(graceMs, new Refusal('The gateway stopped.'));
    // Their outcomes are written on the next turn.
    await new Promise(setImmediate);
  }

  #start<T>({ caller, tool, bound, left }: Call, work: (context: CallContext) => Promise<T>): Execution<T> {
    const { settings, connectors, guard, programs } = this.#parts;
    const { limits } = settings.current;
    const maxBytes = bound.maxBytes ?? limits.resultBytes;
    if (maxBytes > Math.max(limits.maxResultBytes, limits.resultBytes)) {
      throw new Refusal(`maxBytes can be at most ${limits.maxResultBytes} (limits.maxResultBytes).`);
    }
    left?.throwIfAborted();
    const scope = caller.kind === 'connector' && isPublic(tool.scope) ? tool.scope : undefined;
    // get_job takes no place, so that a connector with none left can still cancel a job.
    const leave = scope && scope !== 'any' ? this.#rates.enter(caller.id, limits) : undefined;
    const access = scope ? connectors.signal(caller.id, scope) : left;
    return this.#executions.start(
      (signal) => work({ caller, signal, guard, programs, limits, maxBytes }),
      access,
      leave,
    );
  }

  async #run(
    { caller, tool, record }: Call,
    context: CallContext,
    handler: () => Outcome | Promise<Outcome>,
  ): Promise<Reply> {
    if (tool.effect === 'acts' || tool.effect === 'destroys') {
      await record.intent();
      // Access can end while the record is being written.
      context.signal.throwIfAborted();
    }
    const outcome = await handler();
    if ('relay' in outcome) return outcome.relay;
    const { maxBytes, limits } = context;
    const reply = toReply(outcome, {
      maxBytes,
      imageCharacters: limits.imageCharacters,
      long: tool.long === true,
    });
    return caller.kind === 'owner' ? reply : { ...reply, data: undefined };
  }

  /** Runs a proposal as a job, after the owner's yes where that is needed. */
  async #hold(call: Call, proposal: Proposal, key: string): Promise<Reply> {
    const { caller, tool, bound, record } = call;
    const { connectors, approvals, guard } = this.#parts;
    this.authorize(caller, tool.name);
    const repeated = this.#jobs.repeated(caller, key);
    if (repeated) return this.#asJob(record, repeated);

    const id = randomText(10);
    const held: Held = { key, output: proposal.output };
    const reason = reasonToHold(connectors, caller, proposal);
    const execution = this.#start(call, async (context) => {
      if (reason !== undefined) {
        const { title, detail } = proposal;
        const connector = { id: caller.id, name: caller.name };
        const { approval, granted } = approvals.ask(
          { connector, tool: tool.name, title, detail, reason },
          context.signal,
        );
        held.approvalId = approval.id;
        await granted.finally(() => (held.approvalId = undefined));
        approvals.follow(approval.id, this.#jobs.find(caller, id).reply);
        this.authorize(caller, tool.name);
      }
      return this.#run(call, context, () => {
        for (const path of bound.paths) path.clear(guard);
        return proposal.run(context, id);
      });
    });
    return this.#answer(call, execution, { id, held });
  }

  /** The reply if it comes before the deadline, or else a job that will hold it. */
  async #answer(
    { caller, tool, record }: Call,
    execution: Execution<Reply>,
    early?: Pick<Job, 'id' | 'held'>,
  ): Promise<Reply> {
    const { answerSeconds, jobSeconds, approvalSeconds } = this.#parts.settings.current.limits;
    const reply = execution.done.then(
      (result) => record.outcome(result.isError ? 'refused' : 'ok', result),
      (error: unknown) => record.failure(error),
    );
    const isHeld = early?.held?.approvalId !== undefined;
    const addJob = (): Job => {
      const cancel = (reason: Refusal): void => execution.cancel(reason);
      const job = { id: early?.id ?? randomText(10), held: early?.held, caller, tool, reply, cancel };
      return this.#jobs.add(
        { ...job, startedAt: record.startedAt },
        jobSeconds + (isHeld ? approvalSeconds : 0),
      );
    };
    // A proposal is a job from the start, so that a repeat finds it and its output can be paged.
    const job = early && addJob();
    // get_job keeps to the deadline by itself, and only a chat's host has a time-out to beat.
    if (tool.scope === 'any' || caller.kind !== 'connector') return reply;
    return (
      (await within(isHeld ? HELD_ANSWER_MS : answerSeconds * 1000, reply)) ??
      this.#asJob(record, job ?? addJob())
    );
  }

  #asJob(record: CallRecord, job: Job): Promise<Reply> {
    const approval = job.held?.approvalId ? `, approval ${job.held.approvalId}` : '';
    return record.outcome('job', { text: progress(job), isError: false }, `job ${job.id}${approval}`);
  }
}
