// Writes a Claude Code transcript into a scratch home, a line at a time, as the agent does.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { spawnChild } from '../homeport.js';

export class ClaudeLog {
  id = randomUUID();
  #last = null;

  /** `minutesAgo` dates what is written, and may be changed between lines. */
  constructor(pc, project, title, { minutesAgo = 0, tokens = 20_000, model = 'claude-sonnet-4-5' } = {}) {
    Object.assign(this, { pc, minutesAgo, tokens, model, cwd: join(pc.home, project) });
    mkdirSync(this.cwd, { recursive: true });
    const named = JSON.stringify({ type: 'custom-title', customTitle: title, sessionId: this.id });
    this.path = pc.write(`.claude/projects/${this.cwd.replace(/\W/g, '-')}/${this.id}.jsonl`, `${named}\n`);
  }

  #add(type, message, more) {
    const [parentUuid, uuid] = [this.#last, (this.#last = randomUUID())];
    const timestamp = new Date(Date.now() - this.minutesAgo * 60_000).toISOString();
    const place = { cwd: this.cwd, sessionId: this.id, gitBranch: 'main' };
    const record = {
      parentUuid,
      isSidechain: false,
      type,
      message: { role: type, ...message },
      uuid,
      timestamp,
      ...more,
      ...place,
    };
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
    return this;
  }

  #reply(block, reason) {
    const usage = {
      input_tokens: 40,
      output_tokens: Math.round(this.tokens / 40),
      cache_read_input_tokens: this.tokens,
    };
    return this.#add('assistant', {
      id: randomUUID(),
      model: this.model,
      content: [block],
      stop_reason: reason,
      usage,
    });
  }

  user = (content) => this.#add('user', { content });
  says = (text, reason = 'end_turn') => this.#reply({ type: 'text', text }, reason);

  calls(name, input) {
    this.call = randomUUID();
    return this.#reply({ type: 'tool_use', id: this.call, name, input }, 'tool_use');
  }

  returns({ failed = false, ...toolUseResult } = {}) {
    const content = [{ tool_use_id: this.call, type: 'tool_result', content: '', is_error: failed }];
    return this.#add('user', { content }, { toolUseResult });
  }

  /** Lists the session as open, in a process that only sleeps. */
  open(status) {
    this.process ??= spawnChild('sleep', ['600']);
    const { pid } = this.process;
    this.pc.write(`.claude/sessions/${pid}.json`, JSON.stringify({ pid, sessionId: this.id, status }));
    return this;
  }
}
