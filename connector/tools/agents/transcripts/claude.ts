import type { Adapter } from './adapter.ts';
import { endTasks, readPrompt, readUser } from './claude-user.ts';
import { titleOf, type Conversation, type Tokens } from './conversation.ts';
import { amountOf, fieldsOf, isAmount, listOf, stringOf, type Fields } from './fields.ts';
import { subjectOf } from './wording.ts';

const MINUTE = 60_000;
const BOOKKEEPING =
  /^(?:api-request.*|file-history.*|last-prompt|cost-state|tools-used|atis-latch|mode|agent-.*|call-started|declined-call|progress|tag|pr-link|worktree-state|attribution-snapshot|content-replacement)$/;
const BULK =
  /^\{"type":"(?:api-request|file-history)|^\{"parentUuid":[^{]+"attachment":\{"type":"(?!queued_command|model_call)/;
const RESULT =
  /^\{"parentUuid":[^{]+"isSidechain":[^{]+"type":"user","message":\{"role":"user","content":\[\{"tool_use_id":"([\w-]+)"/;
const STAMP = /^"timestamp":"(.{24})"$/;
/** A quote in a string is escaped, so these can only be fields. Each opens with a rare byte, for speed. */
const MARKS = { failure: Buffer.from('_error":true'), task: Buffer.from('Id":"'), time: Buffer.from('Z"') };
const ONLY_OUTPUT = new Set(['Bash', 'Read', 'Edit', 'MultiEdit', 'Write', 'Grep', 'Glob', 'WebFetch']);

function tokensOf(usage: Fields): Tokens {
  return {
    input: amountOf(usage.input_tokens),
    output: amountOf(usage.output_tokens),
    cacheRead: amountOf(usage.cache_read_input_tokens),
    cacheWrite: amountOf(usage.cache_creation_input_tokens),
    hourWrite: amountOf(fieldsOf(usage.cache_creation).ephemeral_1h_input_tokens),
  };
}

/** Counts a reply's tokens, and returns those of its last request. */
function readUsage(record: Fields, message: Fields, conversation: Conversation): Tokens | undefined {
  const usage = fieldsOf(message.usage);
  const key = stringOf(message.id) ?? stringOf(record.uuid);
  if (!key || !isAmount(usage.input_tokens) || !isAmount(usage.output_tokens)) {
    conversation.facts.faults.uncounted += 1;
    return undefined;
  }
  const { time } = conversation;
  const model = stringOf(message.model) ?? 'unknown';
  let last = tokensOf(usage);
  conversation.spend({ key, time, model, ...last });
  for (const [index, step] of listOf(usage.iterations).entries()) {
    if (step.type === 'message') last = tokensOf(step);
    if (step.type !== 'advisor_message') continue;
    const advisor = stringOf(step.model) ?? model;
    conversation.spend({ key: `${key} ${index}`, time, model: advisor, aside: true, ...tokensOf(step) });
  }
  return last;
}

function readAssistant(record: Fields, conversation: Conversation): void {
  const { facts, memory } = conversation;
  const message = fieldsOf(record.message);
  const { content } = message;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content);
  if (typeof content !== 'string' && !Array.isArray(content)) facts.faults.strange += 1;
  if (message.model === '<synthetic>') {
    if (record.isApiErrorMessage !== true) return conversation.endTurn('finished');
    const error = stringOf(blocks[0]?.text) ?? 'API error';
    conversation.beginTurn();
    conversation.say('note', error);
    return conversation.endTurn('failed', error);
  }

  const tokens = readUsage(record, message, conversation);
  if (tokens) {
    if (record.promptCacheRequested === '1h' || tokens.hourWrite > 0) memory.cacheMs = 60 * MINUTE;
    else if (tokens.cacheWrite > 0) memory.cacheMs = 5 * MINUTE;
    facts.contextTokens = tokens.input + tokens.cacheRead + tokens.cacheWrite || facts.contextTokens;
    facts.cacheExpiresAt = conversation.time + (memory.cacheMs ?? 5 * MINUTE);
  }
  conversation.learn('model', message.model);
  // A reply has a line for each of its blocks, and every one of them may say that the turn is over.
  if (message.id !== memory.lastReply) conversation.beginTurn();
  memory.lastReply = stringOf(message.id);
  let isThinking = false;
  for (const block of blocks) {
    const type = stringOf(block.type) ?? '';
    isThinking = type.endsWith('thinking');
    if (type === 'text' && typeof block.text === 'string') conversation.say('assistant', block.text);
    else if (type.endsWith('tool_use'))
      conversation.call(
        stringOf(block.id) ?? '',
        stringOf(block.name) ?? 'unnamed',
        subjectOf(fieldsOf(block.input)),
      );
    else if (type.endsWith('tool_result')) conversation.settle(block.tool_use_id, 'done');
    else if (type === 'text' || (!isThinking && 'text' in block)) facts.faults.strange += 1;
  }
  const reason = message.stop_reason;
  if (!isThinking && (reason === 'end_turn' || reason === 'stop_sequence' || reason === 'refusal'))
    conversation.endTurn('finished');
}

function readSystem(record: Fields, conversation: Conversation): void {
  if (record.subtype === 'turn_duration') conversation.endTurn('finished');
  if (record.subtype === 'model_fallback') conversation.say('note', stringOf(record.content) ?? '');
  if (record.subtype === 'compact_boundary') {
    const { postTokens } = fieldsOf(record.compactMetadata);
    conversation.facts.contextTokens = isAmount(postTokens) ? postTokens : undefined;
    conversation.say('note', 'The conversation was compacted.');
  }
}

function readAttachment(attachment: Fields, conversation: Conversation): void {
  if (attachment.type === 'queued_command') readPrompt(attachment, attachment.prompt, conversation);
  if (attachment.type !== 'model_call') return;
  conversation.learn('model', fieldsOf(attachment.sent).model);
  const { requestId, usage } = fieldsOf(attachment.came);
  const { time, facts } = conversation;
  const model = facts.model ?? 'unknown';
  if (typeof requestId === 'string')
    conversation.spend({ key: requestId, time, model, aside: true, ...tokensOf(fieldsOf(usage)) });
}

export const claudeAdapter: Adapter = {
  skim(line, conversation) {
    const opening = line.toString('latin1', 0, 320);
    if (BULK.test(opening)) return true;
    const id = RESULT.exec(opening)?.[1];
    if (!id || !ONLY_OUTPUT.has(conversation.pending(id)?.tool ?? '')) return false;
    const end = line.indexOf(MARKS.time) + MARKS.time.length;
    const time = STAMP.exec(line.toString('latin1', Math.max(0, end - 38), end))?.[1];
    if (!time || line.includes(MARKS.failure)) return false;
    for (let at = line.indexOf(MARKS.task, end); at >= 0; at = line.indexOf(MARKS.task, at + 1))
      if (line.toString('latin1', at - 4, at) === 'Task') return false;
    conversation.at(time);
    conversation.settle(id, 'done');
    return true;
  },

  read(record, conversation) {
    const { facts } = conversation;
    conversation.at(record.timestamp);
    // Older versions gave a subagent a file beside its session's, or wrote its records among the session's.
    if (record.isSidechain === true && record.agentId && !facts.cwd)
      facts.parent ??= stringOf(record.sessionId);
    if (record.isSidechain === true && facts.parent === undefined) {
      const message = fieldsOf(record.message);
      if (record.type === 'assistant' && message.model !== '<synthetic>')
        readUsage(record, message, conversation);
      return;
    }
    facts.cwd ??= stringOf(record.cwd);
    // It says HEAD outside a repository too.
    if (record.gitBranch === 'HEAD') facts.branch = undefined;
    else conversation.learn('branch', record.gitBranch);
    conversation.learn('version', record.version);
    conversation.learn('permissionMode', record.permissionMode);
    switch (record.type) {
      case 'assistant':
        return readAssistant(record, conversation);
      case 'user':
        return readUser(record, conversation);
      case 'system':
        return readSystem(record, conversation);
      case 'attachment':
        return readAttachment(fieldsOf(record.attachment), conversation);
      case 'custom-title':
        facts.customTitle = titleOf(record.customTitle);
        return;
      case 'ai-title':
      case 'summary':
        facts.aiTitle = titleOf(record.aiTitle ?? record.summary);
        return;
      case 'queue-operation':
        // A busy agent reads of a task's end only later.
        endTasks(stringOf(record.content) ?? '', conversation);
        return;
      case 'permission-mode':
        return;
      default:
        if (BOOKKEEPING.test(stringOf(record.type) ?? '')) return;
        facts.faults['role' in fieldsOf(record.message) || 'role' in record ? 'strange' : 'unknown'] += 1;
    }
  },
};
