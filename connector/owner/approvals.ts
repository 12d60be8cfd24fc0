import { EventEmitter } from 'node:events';
import { Refusal } from '../../policy/refusal.ts';
import { randomText } from '../state/secrets.ts';
import type { Settings } from '../state/settings.ts';
import type { Notifications } from './notifications.ts';
import type { Decision } from './views.ts';

export interface Question {
  question: string;
  /** Offered answers. The owner may also write another. */
  options: readonly { label: string; description?: string | undefined }[];
  multiple?: boolean | undefined;
}

export interface Request {
  connector: { id: string; name: string };
  tool: string;
  /** What would be done, in one line. */
  title: string;
  /** Exactly what would run or change. It is never redacted or cut: either could hide a part of it. */
  detail: string;
  /** Why it was held. */
  reason: string;
  /** What an agent wants to know. A yes then comes with one answer to each. */
  questions?: readonly Question[] | undefined;
  /** In place of `limits.approvalSeconds`. */
  waitSeconds?: number | undefined;
}

export interface Approval extends Request {
  id: string;
  askedAt: string;
  expiresAt: string;
}

interface Waiting {
  approval: Approval;
  /** Ends the wait. `no` is what the asker hears of any verdict but a yes. */
  settle(verdict: Decision['verdict'], no: unknown, how?: Pick<Decision, 'by' | 'answers'>): void;
}

export type Decided = Approval & { decision: Decision };

/** The owner's own no, as against a request that expired or was withdrawn. */
export class Rejection extends Refusal {}

const HOUR_MS = 3_600_000;
const KEPT_DECIDED = 30;
export const APPROVAL_PROBLEM = 'approval:';
const UNSEEN = /(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800⟦]/gu;

/** Writes out whatever a screen would hide or reorder. The bracket is itself written out, so none is forged. */
function plainlyVisible(text: string): string {
  return text.replace(
    UNSEEN,
    (char) => `⟦U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟧`,
  );
}

const oneLine = (text: string): string => plainlyVisible(text).replaceAll('\n', '⟦U+000A⟧');

function visibleQuestion({ question, options, multiple }: Question): Question {
  return {
    question: plainlyVisible(question),
    options: options.map(({ label, description }) => ({
      label: oneLine(label),
      description: description && plainlyVisible(description),
    })),
    multiple,
  };
}

/** An option that was shown with characters written out goes back to its asker as it came. */
function asAsked(answer: string, question: Question | undefined): string {
  return question?.options.find(({ label }) => oneLine(label) === answer)?.label ?? answer;
}

/** What waits for the owner's yes. It lives in memory alone, so a restart means no. */
export class Approvals extends EventEmitter<{ asked: [Approval]; settled: [Approval]; ended: [Approval] }> {
  readonly #settings: Settings;
  readonly #notifications: Notifications;
  readonly #waiting = new Map<string, Waiting>();
  /** The last hour's requests that the owner did not approve. */
  #unapproved: Approval[] = [];
  #decided: Decided[] = [];

  constructor(settings: Settings, notifications: Notifications) {
    super();
    this.#settings = settings;
    this.#notifications = notifications;
  }

  /** `granted` resolves on the owner's yes, once. Anything else rejects it, `signal` included. */
  ask(request: Request, signal: AbortSignal): { approval: Approval; granted: Promise<readonly string[]> } {
    signal.throwIfAborted();
    this.#checkFlood(request.connector.id);
    const waitMs = (request.waitSeconds ?? this.#settings.current.limits.approvalSeconds) * 1000;
    const approval: Approval = {
      ...request,
      id: randomText(6),
      title: oneLine(request.title),
      reason: oneLine(request.reason),
      detail: plainlyVisible(request.detail),
      questions: request.questions?.map(visibleQuestion),
      askedAt: new Date().toISOString(),
      expiresAt: new Date(Date.now() + waitMs).toISOString(),
    };
    // A longer request, such as a diff, is not for a lock screen.
    const gist = request.detail === '' || request.detail.includes('\n') ? '' : `\n${request.detail}`;
    const message = `${request.connector.name} asks for approval ${approval.id}: ${approval.title}${gist}`;
    const problem = APPROVAL_PROBLEM + approval.id;
    const link = `/approvals/${approval.id}`;
    this.#notifications.add({
      severity: 'important',
      source: 'approval',
      message,
      problem,
      link,
      answerWithinMs: waitMs,
    });

    const granted = new Promise<readonly string[]>((resolve, reject) => {
      const settle: Waiting['settle'] = (verdict, no, how = { by: null, answers: [] }) => {
        clearTimeout(timer);
        signal.removeEventListener('abort', onAbort);
        this.#waiting.delete(approval.id);
        const decision = { verdict, at: new Date().toISOString(), ...how, job: null };
        this.#decided = [{ ...approval, decision }, ...this.#decided].slice(0, KEPT_DECIDED);
        if (verdict !== 'approved') reject(no);
        else resolve(how.answers.map((answer, index) => asAsked(answer, request.questions?.[index])));
        this.#withdrawNotice(problem, how.by !== null);
        this.emit('settled', approval);
      };
      const onAbort = (): void => settle('withdrawn', signal.reason);
      const timer = setTimeout(() => settle('expired', this.#expired()), waitMs);
      signal.addEventListener('abort', onAbort);
      this.#waiting.set(approval.id, { approval, settle });
    });
    this.#unapproved.push(approval);
    this.emit('asked', approval);
    return { approval, granted };
  }

  /** Oldest first. */
  list(): Approval[] {
    // Timers stand still while the PC sleeps, so the clock decides too.
    for (const waiting of this.#waiting.values()) {
      if (Date.parse(waiting.approval.expiresAt) <= Date.now()) waiting.settle('expired', this.#expired());
    }
    return [...this.#waiting.values()].map(({ approval }) => approval);
  }

  /** Newest first. */
  get decided(): readonly Decided[] {
    return this.#decided;
  }

  /** Keeps with an approval what comes of its action. */
  follow(id: string, reply: Promise<{ text: string; isError: boolean }>): void {
    const decided = this.#decided.find((approval) => approval.id === id);
    if (!decided) return;
    decided.decision.job = { state: 'running', text: '' };
    void reply.then(({ text, isError }) => {
      decided.decision.job = { state: isError ? 'failed' : 'done', text };
      this.emit('ended', decided);
    });
  }

  decide(id: string, approved: boolean, answers: readonly string[] = [], by = 'owner'): Approval {
    const approval = this.list().find((waiting) => waiting.id === id.trim().toLowerCase());
    if (!approval) {
      throw new Refusal(
        `No approval ${id} is waiting: it may have been decided or have expired. To list them: homeport approvals`,
      );
    }
    const asked = approval.questions?.length ?? 0;
    if (approved && answers.length !== asked) {
      throw new Refusal(
        `Approval ${approval.id} takes ${asked === 0 ? 'no answer' : `one answer to each question, ${asked} in all`}.`,
      );
    }
    if (approved) this.excuse(approval);
    const no = new Rejection(
      'The owner rejected it, so nothing was done. Do not ask again unless they say so.',
    );
    this.#waiting.get(approval.id)?.settle(approved ? 'approved' : 'rejected', no, { by, answers });
    return approval;
  }

  /** Takes a request off its asker's count for the hour. */
  excuse(approval: Approval): void {
    this.#unapproved = this.#unapproved.filter((other) => other !== approval);
  }

  rejectAll(reason: Refusal): void {
    for (const waiting of this.#waiting.values()) waiting.settle('withdrawn', reason);
  }

  #withdrawNotice(problem: string, seen: boolean): void {
    try {
      this.#notifications.resolve(problem, seen);
    } catch {
      // A full disk must not keep a pause from rejecting the rest. At worst a stale push is sent.
    }
  }

  #expired(): Refusal {
    return new Refusal('The owner did not answer in time (limits.approvalSeconds), so nothing was done.');
  }

  #checkFlood(connectorId: string): void {
    const { approvalsWaiting, approvalsPerHour } = this.#settings.current.limits;
    const own = (approvals: Approval[]): number =>
      approvals.filter(({ connector }) => connector.id === connectorId).length;
    if (own(this.list()) >= approvalsWaiting) {
      throw new Refusal(
        `This connector already has ${approvalsWaiting} requests waiting for the owner (limits.approvalsWaiting). Wait for one to be decided, or cancel one.`,
      );
    }
    this.#unapproved = this.#unapproved.filter(
      ({ askedAt }) => Math.abs(Date.now() - Date.parse(askedAt)) < HOUR_MS,
    );
    if (own(this.#unapproved) >= approvalsPerHour) {
      throw new Refusal(
        `${approvalsPerHour} requests of this connector went unapproved within an hour (limits.approvalsPerHour). Try again later.`,
      );
    }
  }
}
