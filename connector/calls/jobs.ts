import * as z from 'zod';
import { Refusal } from '../../policy/refusal.ts';
import type { Caller } from './caller.ts';
import { duration } from './phrases.ts';
import type { Reply, Result } from './result.ts';
import { defineTool, type Proposal, type Tool } from './tool.ts';
import { within } from './within.ts';

/** Work that outlasts its call, or waits for approval. */
export interface Job {
  readonly id: string;
  readonly caller: Caller;
  readonly tool: Tool;
  readonly startedAt: number;
  /** Never rejects. */
  readonly reply: Promise<Reply>;
  readonly held?: Held | undefined;
  cancel(reason: Refusal): void;
}

export interface Held {
  /** The same for a call that a host repeats. */
  readonly key: string;
  readonly output: Proposal['output'];
  /** Set while the owner has not answered. */
  approvalId?: string | undefined;
}

const KEEP_MS = 3_600_000;
const KEEP_PER_CALLER = 50;

export class Jobs {
  readonly #jobs = new Map<string, Job>();
  readonly #finished = new WeakSet<Job>();

  add(job: Job, lifeSeconds: number): Job {
    const tooLong = `The job was ended after ${duration(lifeSeconds * 1000)} (limits.jobSeconds).`;
    const timer = setTimeout(() => job.cancel(new Refusal(tooLong)), lifeSeconds * 1000);
    this.#jobs.set(job.id, job);
    void job.reply.then(() => {
      clearTimeout(timer);
      this.#retire(job);
    });
    return job;
  }

  /** Another caller's job gets the same answer as one that never existed. */
  find(caller: Caller, id: string): Job {
    const job = this.#jobs.get(id.replace(/^job /, ''));
    if (job?.caller.id === caller.id) return job;
    throw new Refusal(
      'There is no such job. A result is kept for an hour, and not across a restart, which also rejects whatever waits for approval.',
    );
  }

  /** The caller's unfinished job for the very same proposal. */
  repeated(caller: Caller, key: string): Job | undefined {
    return this.#of(caller).find((job) => job.held?.key === key && !this.#finished.has(job));
  }

  #of(caller: Caller): Job[] {
    return [...this.#jobs.values()].filter((job) => job.caller.id === caller.id);
  }

  #retire(job: Job): void {
    const { id } = job;
    this.#finished.add(job);
    // Moved to the end, so that jobs are forgotten in the order in which they finished.
    this.#jobs.delete(id);
    this.#jobs.set(id, job);
    this.#forgetLater(id);
    const finished = this.#of(job.caller).filter((old) => this.#finished.has(old));
    for (const old of finished.slice(0, -KEEP_PER_CALLER)) this.#jobs.delete(old.id);
  }

  #forgetLater(id: string): void {
    setTimeout(() => this.#jobs.delete(id), KEEP_MS).unref();
  }
}

export function progress({ id, tool, held, startedAt }: Job): string {
  if (held?.approvalId) {
    return `job ${id}: ${tool.name} waits for approval ${held.approvalId} and has not run. Tell the user, who decides in the Homeport app on their phone, or with "homeport approvals" at the PC. get_job waits for the outcome.`;
  }
  return `job ${id}: ${tool.name} is still running after ${duration(performance.now() - startedAt)}. get_job waits for its result.`;
}

/** `findJob` also checks that the caller still holds the scope of the job's tool. */
export function getJobTool(findJob: (caller: Caller, id: string) => Job): Tool {
  return defineTool({
    name: 'get_job',
    scope: 'any',
    effect: 'reads',
    description:
      'Waits for the result of a call that answered "job <id>", or cancels it. startLine pages a command\'s output.',
    input: { id: z.string(), cancel: z.boolean().optional(), startLine: z.int().min(1).optional() },
    async run({ id, cancel, startLine }, { caller, limits }) {
      const job = findJob(caller, id);
      const cancelled = new Refusal(`job ${job.id} was cancelled.`);
      if (cancel) job.cancel(cancelled);
      const reply = await within(startLine && !cancel ? 0 : limits.answerSeconds * 1000, job.reply);
      // The scope can go while this call waits.
      findJob(caller, id);
      const withOutput = (head: string): Result => ({
        text: head,
        listing: job.held?.output?.(job.id, startLine),
      });
      if (!reply) return withOutput(progress(job));
      if (startLine && job.held?.output) return withOutput(reply.text.split('\n', 1).join());
      return cancel && reply.text.startsWith(cancelled.message) ? withOutput(reply.text) : { relay: reply };
    },
  });
}
