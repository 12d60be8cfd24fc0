import { randomUUID } from 'node:crypto';
import { Refusal } from '../../../../policy/refusal.ts';
import { startAgent, type AgentProcess, type Host } from '../agent-process.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../transcripts/fields.ts';
import { claudeRequest, userLine, withAnswers } from './claude-requests.ts';
import type { Driver, Plan, Prompt, TurnEvents } from './driver.ts';
import { turnFailure } from './failures.ts';
import type { Message } from './label.ts';

// The mode is named, because the settings or the session may have chosen one without prompts.
const HEADLESS = [
  '--print --verbose --input-format stream-json --output-format stream-json --replay-user-messages',
  '--include-partial-messages --permission-prompt-tool stdio --permission-mode default',
].flatMap((flags) => flags.split(' '));
const READERS = new Set(['Read', 'Glob', 'Grep']);
/** A background task that ends starts a turn of its own, a moment later. */
const AFTER_TASK_MS = 2000;
const UNREAD_MS = 10_000;

function promptOf(request: Fields, cwd: string): Prompt {
  const tool = stringOf(request.tool_name) ?? 'a tool';
  const { input } = request;
  const shown = claudeRequest(tool, input);
  // The owner's own rule or hook asked for this one.
  const isAskedFor =
    request.matched_ask_rule || /^(?:rule|hook)$/.test(stringOf(request.decision_reason_type) ?? '');
  if (isAskedFor) return { ...shown, reason: stringOf(request.decision_reason) };
  if (tool === 'AskUserQuestion' || tool === 'ExitPlanMode') return shown;
  const { file_path: file, notebook_path: notebook, path } = fieldsOf(input);
  const paths = tool.startsWith('mcp__') ? [] : [file, notebook, path].flatMap((one) => stringOf(one) ?? []);
  return {
    ...shown,
    action: { call: { tool, input, cwd }, [READERS.has(tool) ? 'reads' : 'writes']: paths },
  };
}

/** `claude --print`, in its streaming form. */
export class ClaudeTurn implements Driver {
  readonly done: Promise<Refusal | undefined>;
  readonly #process: AgentProcess;
  readonly #events: TurnEvents;
  readonly #plan: Plan;
  readonly #prompts = new Map<unknown, AbortController>();
  /** Messages that were written and not yet echoed back. */
  readonly #unread = new Set<unknown>();
  #tasks = 0;
  #isBetweenTurns = false;
  #isInterrupted = false;
  #isClosing = false;
  #failure: Refusal | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(plan: Plan, host: Host, events: TurnEvents) {
    const { kind, source, id, cwd } = plan;
    const args = [
      ...HEADLESS,
      ...(kind === 'start' ? [] : [`--resume=${source}`]),
      ...(kind === 'fork' ? ['--fork-session'] : []),
      ...(kind === 'resume' ? [] : [`--session-id=${id}`]),
    ];
    [this.#plan, this.#events] = [plan, events];
    this.#process = startAgent({ agent: 'claude', args, cwd }, host, (line) => this.#receive(line));
    this.done = this.#process.ended.then((how) => {
      clearTimeout(this.#timer);
      return this.#isClosing ? this.#failure : how;
    });
    void this.add(plan.message);
  }

  async add(message: Message): Promise<boolean> {
    if (this.#isClosing || this.#isInterrupted) return false;
    const uuid = randomUUID();
    this.#unread.add(uuid);
    if (this.#isBetweenTurns) this.#settleIn(UNREAD_MS);
    this.#process.send({ ...userLine(message), uuid });
    return true;
  }

  interrupt(): void {
    this.#isInterrupted = true;
    if (this.#isBetweenTurns) return this.#close();
    this.#process.send({
      type: 'control_request',
      request_id: randomUUID(),
      request: { subtype: 'interrupt' },
    });
  }

  kill(): void {
    this.#process.kill();
  }

  #receive(line: Fields): void {
    const { type, subtype } = line;
    if (type === 'control_request') void this.#answer(line.request_id, fieldsOf(line.request));
    else if (type === 'control_cancel_request') this.#prompts.get(line.request_id)?.abort();
    else if (type === 'stream_event') this.#events.replied();
    else if (type === 'user') this.#unread.delete(line.uuid);
    else if (type === 'result') this.#finish(line);
    else if (subtype === 'init') {
      clearTimeout(this.#timer);
      this.#isBetweenTurns = false;
      this.#events.lingers(false);
      this.#events.began(this.#plan.id ?? String(line.session_id));
    } else if (subtype === 'background_tasks_changed') {
      this.#tasks = listOf(line.tasks).length;
      if (this.#isBetweenTurns) this.#settleIn(AFTER_TASK_MS);
    }
  }

  /** An API error still has the subtype "success". */
  #finish({ is_error: isError, result, errors, subtype }: Fields): void {
    this.#isBetweenTurns = true;
    const words = stringOf(result) ?? stringOf([errors].flat().join(' ')) ?? String(subtype);
    if (isError === true && !this.#isInterrupted) this.#failure = turnFailure('claude', words);
    if (isError === true || this.#isInterrupted) return this.#close();
    if (this.#unread.size > 0) return this.#settleIn(UNREAD_MS);
    this.#closeIfOver();
  }

  /** Its input stays open for background tasks, since the turns that they start may need permission. */
  #closeIfOver(): void {
    if (this.#tasks === 0) this.#close();
    else this.#events.lingers(true);
  }

  /** Unless another turn begins by then. A message that is still unread is not lost by closing the input. */
  #settleIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#closeIfOver(), ms);
  }

  #close(): void {
    if (this.#isClosing) return;
    this.#isClosing = true;
    if (this.#tasks > 0 || (this.#isInterrupted && this.#unread.size > 0)) this.kill();
    else void this.#process.close();
  }

  async #answer(id: unknown, request: Fields): Promise<void> {
    const respond = (fields: object): void =>
      this.#process.send({ type: 'control_response', response: { request_id: id, ...fields } });
    if (request.subtype !== 'can_use_tool')
      return respond({ subtype: 'error', error: 'Homeport cannot answer this.' });
    const withdrawal = new AbortController();
    this.#prompts.set(id, withdrawal);
    const answer = await this.#events.ask(promptOf(request, this.#plan.cwd), withdrawal.signal);
    this.#prompts.delete(id);
    const response =
      answer instanceof Refusal
        ? { behavior: 'deny', message: answer.message }
        : { behavior: 'allow', updatedInput: withAnswers(request.input, answer) };
    if (!withdrawal.signal.aborted) respond({ subtype: 'success', response });
  }
}
