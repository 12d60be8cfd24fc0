import type { Conversation } from './conversation.ts';
import { fieldsOf, listOf, stringOf, type Fields } from './fields.ts';

/** Text that Claude Code or an editor adds in the user's name, some of it the output of commands. */
const INJECTED = /^\s*<((?:system-reminder|local-command-|bash-std|ide_|user-prompt-submit-hook)[\w-]*)/;
const PEER_OPENING = /^Another Claude session sent a message[^\n]*:\n/;

function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end).trim();
}

/** A reminder can share its block with the prompt. It may quote its own closing tag, so the last one counts. */
function typedPart(part: string): string {
  const tag = INJECTED.exec(part)?.[1];
  if (tag === undefined) return part;
  const end = /^(?:system-reminder|ide_)/.test(tag) ? part.lastIndexOf(`</${tag}>`) : -1;
  const rest = end < 0 ? '' : part.slice(end + tag.length + 3).trim();
  return INJECTED.test(rest) ? '' : rest;
}

function textOf(content: unknown): string {
  const parts =
    typeof content === 'string'
      ? [content]
      : listOf(content).map(({ type, text }) =>
          type === 'image' || type === 'document' ? `[${type}]` : (stringOf(text) ?? ''),
        );
  return parts.map(typedPart).filter(Boolean).join('\n');
}

/** A peer's words, without the opening and the closing paragraph that Claude Code puts around them. */
function peerText(text: string): string {
  const opening = PEER_OPENING.exec(text)?.[0];
  if (!opening) return text;
  const closing = text.lastIndexOf('\n\n');
  return text.slice(opening.length, closing > opening.length ? closing : undefined);
}

/** Ends the tasks that notifications report as ended, and returns what each says. */
export function endTasks(text: string, conversation: Conversation): string[] {
  return text
    .split('<task-notification>')
    .slice(1)
    .map((notification) => {
      // A monitor reports events, with no status, while it goes on running.
      if (tagged(notification, 'status')) conversation.endTask(tagged(notification, 'task-id'));
      return tagged(notification, 'summary') ?? 'A background task reported.';
    });
}

/** Reads what stands in the user's place: in a record of its own, or attached in the middle of a turn. */
export function readPrompt(record: Fields, content: unknown, conversation: Conversation): void {
  const { kind } = fieldsOf(record.origin);
  const text = textOf(content);
  if (kind === 'task-notification' || text.startsWith('<task-notification>'))
    return conversation.say('note', endTasks(text, conversation).join('\n'));
  if (text === '' || (kind !== 'peer' && (record.isMeta === true || record.isCompactSummary === true)))
    return;
  if (text.startsWith('[Request interrupted by user')) {
    conversation.say('note', 'Interrupted.');
    return conversation.endTurn('interrupted');
  }
  if (/^<command-(?:name|message)>/.test(text))
    return conversation.say(
      'note',
      `${tagged(text, 'command-name') ?? ''} ${tagged(text, 'command-args') ?? ''}`,
    );
  if (text.startsWith('<bash-input>'))
    return conversation.say('note', `! ${tagged(text, 'bash-input') ?? ''}`);

  // Two prompts with one parent: the user went back, or a second process wrote. Both branches are shown.
  const parent = stringOf(record.parentUuid);
  const sibling = conversation.recall(parent);
  if (sibling !== undefined)
    conversation.say(
      'note',
      `The conversation goes on from before entry ${sibling}, leaving out what followed.`,
    );
  else if (parent) conversation.remember(parent);
  if (record.type === 'user') conversation.beginNewTurn();
  if (kind === 'peer') conversation.say('peer', peerText(text));
  else conversation.say('user', text);
}

function readResult(record: Fields, block: Fields, conversation: Conversation): void {
  const call = conversation.pending(block.tool_use_id);
  const result = fieldsOf(record.toolUseResult);
  const subject = call?.text ?? '';
  const command = stringOf(result.backgroundTaskId) ?? (call?.tool === 'Monitor' && stringOf(result.taskId));
  const subagent = result.status === 'async_launched' && stringOf(result.agentId ?? result.taskId);
  if (command) conversation.startTask(command, 'command', subject);
  if (subagent) conversation.startTask(subagent, 'subagent', subject);
  if (/^(?:TaskStop|KillShell|KillBash)$/.test(call?.tool ?? ''))
    conversation.endTask(result.task_id ?? result.shell_id);
  const task = fieldsOf(result.task);
  if (/^(?:completed|failed|killed)$/.test(stringOf(task.status) ?? '')) conversation.endTask(task.task_id);
  const isDeclined = 'toolDenialKind' in record || record.toolUseResult === 'User rejected tool use';
  conversation.settle(
    block.tool_use_id,
    isDeclined ? 'declined' : block.is_error === true ? 'failed' : 'done',
  );
}

export function readUser(record: Fields, conversation: Conversation): void {
  const { content } = fieldsOf(record.message);
  if (typeof content !== 'string' && !Array.isArray(content)) conversation.facts.faults.strange += 1;
  const results = listOf(content).filter(({ type }) => type === 'tool_result');
  for (const block of results) readResult(record, block, conversation);
  // Text beside a result is the tool's, but for the mark of an interruption.
  if (results.length === 0 || textOf(content).startsWith('[Request interrupted'))
    readPrompt(record, content, conversation);
}
