// Writes transcripts as Claude Code 2.1 and Codex 0.177 do, with their fields in the same order.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

class Transcript {
  #lines = [];
  bytes = 0;

  constructor({ id = randomUUID(), cwd, time = Date.now() - 600_000, branch = 'main' }) {
    Object.assign(this, { id, cwd, time, branch });
  }

  stamp() {
    return new Date((this.time += 1000)).toISOString();
  }

  /** Adds a record, or a line just as given. */
  add(record) {
    const line = `${typeof record === 'string' ? record : JSON.stringify(record)}\n`;
    this.#lines.push(line);
    this.bytes += line.length;
    return this;
  }

  /** What has been added since the last call. */
  take() {
    return this.#lines.splice(0).join('');
  }

  /** Appends what has been added since the last call. */
  save() {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, this.take());
    return this;
  }
}

export class ClaudeTranscript extends Transcript {
  last = null;

  /** With `parent`, it is a subagent of that session. */
  constructor(home, { parent, model = 'claude-opus-5-6', ...options }) {
    super({ ...options, cwd: options.cwd ?? parent?.cwd ?? home });
    Object.assign(this, { home, parent, model });
    const project = join(home, '.claude/projects', this.cwd.replace(/[^a-zA-Z0-9]/g, '-'));
    this.path = join(project, parent ? `${parent.id}/subagents/agent-${this.id}.jsonl` : `${this.id}.jsonl`);
  }

  row(fields, after = {}) {
    const head = { parentUuid: this.last, isSidechain: Boolean(this.parent) };
    const sessionId = this.parent?.id ?? this.id;
    const place = { cwd: this.cwd, sessionId, version: '2.1.358', gitBranch: this.branch };
    this.last = randomUUID();
    return this.add({ ...head, ...fields, uuid: this.last, timestamp: this.stamp(), ...after, ...place });
  }

  user(content, after) {
    return this.row({ type: 'user', message: { role: 'user', content } }, after);
  }

  attach(attachment) {
    return this.row({ attachment, type: 'attachment' });
  }

  /** One line for each block. A string is a text block. */
  reply(blocks, { id = `msg_${randomUUID()}`, stop = 'end_turn', model = this.model, usage } = {}) {
    const counted = {
      input_tokens: 10,
      cache_creation_input_tokens: 200,
      cache_read_input_tokens: 3000,
      output_tokens: 40,
      ...usage,
    };
    for (const block of [blocks].flat()) {
      const content = [typeof block === 'string' ? { type: 'text', text: block } : block];
      const message = {
        id,
        type: 'message',
        role: 'assistant',
        model,
        content,
        stop_reason: stop,
        usage: counted,
      };
      this.row({ message, requestId: id.replace('msg', 'req'), type: 'assistant' });
    }
    return this;
  }

  call(name, input, { says = [], ...options } = {}) {
    this.callId = `toolu_${randomUUID()}`;
    return this.reply([says, { type: 'tool_use', id: this.callId, name, input }].flat(), {
      stop: 'tool_use',
      ...options,
    });
  }

  result(output, { failed = false, ...details } = {}) {
    const content = [{ tool_use_id: this.callId, type: 'tool_result', content: output, is_error: failed }];
    return this.user(content, { toolUseResult: { stdout: output, stderr: '', ...details } });
  }

  turn(prompt, answer = 'Done.', options = {}) {
    return this.user(prompt).reply(answer, options);
  }

  title(aiTitle) {
    return this.add({ type: 'ai-title', aiTitle, sessionId: this.id });
  }

  /** Lists it as open in a process, by default this one: `busy`, `idle` or `waiting`. */
  open(status, { pid = process.pid, waitingFor } = {}) {
    const path = join(this.home, `.claude/sessions/${pid}.json`);
    const entry = { pid, sessionId: this.id, cwd: this.cwd, kind: 'interactive', entrypoint: 'cli' };
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify({ ...entry, startedAt: Date.now(), status, waitingFor }));
    return this;
  }
}

export class CodexTranscript extends Transcript {
  #total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, total_tokens: 0 };

  /** `legacy` is the older history mode, here also without usage records. `meta` adds to the first record. */
  constructor(home, { legacy = false, meta, ordinal = 0, model = 'gpt-5.5', ...options }) {
    super({ cwd: home, ...options });
    Object.assign(this, { legacy, ordinal, model });
    const [day, clock] = new Date(this.time).toISOString().slice(0, 19).split('T');
    const name = `rollout-${day}T${clock.replaceAll(':', '-')}-${this.id}.jsonl`;
    this.path = join(home, '.codex/sessions', ...day.split('-'), name);
    const about = { cli_version: '0.177.4', history_mode: legacy ? 'legacy' : 'paginated' };
    this.row('session_meta', { id: this.id, cwd: this.cwd, ...about, git: { branch: this.branch }, ...meta });
  }

  row(type, payload) {
    return this.add({
      timestamp: this.stamp(),
      ordinal: this.legacy ? undefined : this.ordinal++,
      type,
      payload,
    });
  }

  event(type, fields) {
    return this.row('event_msg', { type, ...fields });
  }

  #say(role, text) {
    this.row('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] });
    const isUser = role === 'user';
    if (this.legacy) return this.event(isUser ? 'user_message' : 'agent_message', { message: text });
    const item = { type: isUser ? 'UserMessage' : 'AgentMessage', content: [{ type: 'text', text }] };
    return this.event('item_completed', { item });
  }

  user(text) {
    this.event('task_started', { model_context_window: 258_400 });
    const settings = { approval_policy: 'on-request', sandbox_policy: { type: 'workspace-write' } };
    return this.row('turn_context', { cwd: this.cwd, model: this.model, ...settings }).#say('user', text);
  }

  spend({ input = 1000, cached = 0, output = 50, limits = null } = {}) {
    const usage = {
      input_tokens: input,
      cached_input_tokens: cached,
      output_tokens: output,
      total_tokens: input + output,
    };
    for (const [kind, amount] of Object.entries(usage)) this.#total[kind] += amount;
    if (!this.legacy)
      this.row('token_usage_record', { response_id: `resp_${randomUUID()}`, model: this.model, usage });
    const info = { total_token_usage: this.#total, last_token_usage: usage, model_context_window: 258_400 };
    return this.event('token_count', { info, rate_limits: limits });
  }

  run(cmd, output, status = 'Process exited with code 0') {
    const id = `call_${randomUUID()}`;
    const call = {
      type: 'function_call',
      name: 'exec_command',
      arguments: JSON.stringify({ cmd }),
      call_id: id,
    };
    const result = { type: 'function_call_output', call_id: id, output: `${status}\nOutput:\n${output}` };
    return this.row('response_item', call).row('response_item', result);
  }

  reply(text, tokens) {
    return this.#say('assistant', text).spend(tokens).event('task_complete', { last_agent_message: text });
  }

  turn(prompt, answer = 'Done.', tokens = {}) {
    return this.user(prompt).reply(answer, tokens);
  }
}
