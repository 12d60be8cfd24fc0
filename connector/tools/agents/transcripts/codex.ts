import type { Adapter, Relatives } from './adapter.ts';
import { readCall, readCommand } from './codex-calls.ts';
import { readTokenCount, readUsageRecord } from './codex-usage.ts';
import { titleOf, type Conversation } from './conversation.ts';
import { amountOf, fieldsOf, listOf, parseFields, stringOf, type Fields } from './fields.ts';

/** A `response_item` message repeats an event, or is text that Codex put in the user's name. */
const BULK = /^\{[^{]*"type":"(?:world_state"|response_item","payload":\{"type":"(?:message|reasoning)")/;
const BOOKKEEPING = new Set<unknown>(['world_state', 'inter_agent_communication']);
const DEEPEST_FORK = 32;

const spawnerOf = (meta: Fields): string | undefined =>
  stringOf(meta.parent_thread_id) ??
  stringOf(fieldsOf(fieldsOf(fieldsOf(meta.source).subagent).thread_spawn).parent_thread_id);

/** The session from which this one descends by forks. They share their running totals. */
function familyOf(meta: Fields, relatives: Relatives, depth = 0): string | undefined {
  const origin = stringOf(meta.forked_from_id);
  if (!origin || depth > DEEPEST_FORK) return stringOf(meta.id);
  const [first] = relatives.records(origin) ?? [];
  return (first && familyOf(fieldsOf(first.payload), relatives, depth + 1)) ?? origin;
}

/** A fork holds no history: it names the session that does, and where to stop. */
function inherit(meta: Fields, conversation: Conversation, relatives: Relatives, depth = 0): void {
  const base = fieldsOf(meta.history_base);
  const id = stringOf(base.thread_id);
  if (!id) return;
  const records = depth > DEEPEST_FORK ? undefined : relatives.records(id);
  if (!records) {
    conversation.memory.hasRecords = true;
    return conversation.say('note', 'This is a fork. The transcript that held its earlier part is gone.');
  }
  for (const record of records) {
    if (amountOf(record.ordinal) >= amountOf(base.end_ordinal_exclusive)) break;
    if (record.type === 'session_meta') inherit(fieldsOf(record.payload), conversation, relatives, depth + 1);
    else codexAdapter.read(record, conversation, relatives);
    conversation.replies.length = 0;
  }
}

function readMeta(meta: Fields, conversation: Conversation, relatives: Relatives): void {
  const { facts, memory, time } = conversation;
  // An older fork repeats its parent's.
  if (facts.cwd !== undefined) return;
  facts.cwd = stringOf(meta.cwd);
  facts.parent = spawnerOf(meta);
  facts.aiTitle = titleOf(meta.agent_nickname);
  memory.family = familyOf(meta, relatives);
  inherit(meta, conversation, relatives);
  conversation.learn('branch', fieldsOf(meta.git).branch);
  conversation.learn('version', meta.cli_version);
  Object.assign(facts, { tasks: [], startedAt: time, lastActivity: time });
}

function readSettings(settings: Fields, conversation: Conversation): void {
  const { approval_policy: policy, sandbox_policy: sandbox } = settings;
  conversation.learn('model', settings.model);
  conversation.learn('permissionMode', stringOf(policy) ?? Object.keys(fieldsOf(policy))[0]);
  conversation.learn('sandbox', fieldsOf(sandbox).type ?? fieldsOf(sandbox).mode);
}

function readMessage(role: 'user' | 'assistant', content: unknown, conversation: Conversation): void {
  const parts = listOf(content).map(({ type, text }) =>
    /image/i.test(stringOf(type) ?? '') ? '[image]' : (stringOf(text) ?? ''),
  );
  if (typeof content !== 'string' && !Array.isArray(content)) conversation.facts.faults.strange += 1;
  const text = stringOf(content) ?? parts.join('\n');
  if (role === 'assistant' && text !== '') conversation.memory.answered = true;
  conversation.say(role, text);
}

function readItem(item: Fields, conversation: Conversation): void {
  if (item.type === 'UserMessage') readMessage('user', item.content, conversation);
  if (item.type === 'AgentMessage') readMessage('assistant', item.content, conversation);
  if (item.type === 'Plan') readMessage('assistant', item.text, conversation);
  if (item.type === 'CommandExecution') readCommand(item, conversation);
}

function fail(error: unknown, conversation: Conversation): void {
  if (conversation.facts.turn.state !== 'running') return;
  const said = stringOf(fieldsOf(error).message) ?? stringOf(error) ?? 'The turn failed.';
  // It may be the body of the API's answer.
  const message = stringOf(fieldsOf(parseFields(said)?.error).message) ?? said;
  conversation.say('note', message);
  conversation.endTurn('failed', message);
}

function readEvent(event: Fields, conversation: Conversation): void {
  const { facts, memory } = conversation;
  switch (event.type) {
    case 'item_completed':
      return readItem(fieldsOf(event.item), conversation);
    case 'user_message':
      return readMessage('user', event.message, conversation);
    case 'agent_message':
      return readMessage('assistant', event.message, conversation);
    case 'token_count':
      return readTokenCount(event, conversation);
    case 'thread_settings_applied':
      return readSettings(fieldsOf(event.thread_settings), conversation);
    case 'task_started':
    case 'turn_started':
      memory.answered = false;
      facts.contextWindow = amountOf(event.model_context_window) || facts.contextWindow;
      return conversation.beginNewTurn();
    case 'task_complete':
    case 'turn_complete':
      if (event.error) return fail(event.error, conversation);
      if (event.last_agent_message && !memory.answered) facts.faults.strange += 1;
      if (memory.answered && !memory.hasRecords && !memory.lastTotal) facts.faults.uncounted += 1;
      return conversation.endTurn('finished');
    case 'error':
      return fail(event, conversation);
    case 'turn_aborted':
      conversation.say('note', 'Interrupted.');
      return conversation.endTurn('interrupted');
    case 'thread_rolled_back':
      return conversation.say('note', `The last turns (${amountOf(event.num_turns)}) were taken back.`);
  }
}

export const codexAdapter: Adapter = {
  skim: (line) => BULK.test(line.toString('latin1', 0, 160)),

  read(record, conversation, relatives) {
    const payload = fieldsOf(record.payload);
    conversation.at(record.timestamp);
    switch (record.type) {
      case 'event_msg':
        return readEvent(payload, conversation);
      case 'response_item':
        return readCall(payload, conversation);
      case 'token_usage_record':
        return readUsageRecord(payload, conversation);
      case 'turn_context':
        return readSettings(payload, conversation);
      case 'session_meta':
        return readMeta(payload, conversation, relatives);
      case 'compacted':
        return conversation.say('note', 'The conversation was compacted.');
      default:
        if (!BOOKKEEPING.has(record.type)) conversation.facts.faults.unknown += 1;
    }
  },
};
