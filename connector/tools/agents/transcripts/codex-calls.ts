import type { Conversation } from './conversation.ts';
import { fieldsOf, listOf, parseFields, stringOf, type Fields } from './fields.ts';
import { subjectOf } from './wording.ts';

const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;

function subjectOfCall(item: Fields): string {
  const input = parseFields(stringOf(item.arguments) ?? '') ?? fieldsOf(item.action);
  const free = stringOf(item.input) ?? stringOf(input.input) ?? '';
  const patched = [...free.matchAll(PATCHED_FILE)].map(([, path]) => path);
  return patched.join(', ') || subjectOf(input) || (item.name === 'apply_patch' ? '' : free);
}

function readOutput(item: Fields, conversation: Conversation): void {
  const call = conversation.pending(item.call_id);
  const output = stringOf(item.output) ?? stringOf(listOf(item.output)[0]?.text) ?? '';
  // Only the lines that Codex itself puts before the output are believed.
  const [header = ''] = output.slice(0, 300).split(/^Output:/m);
  const process = /^Process running with session ID (\d+)/m.exec(header)?.[1];
  if (process && call?.tool === 'exec_command') conversation.startTask(process, 'command', call.text);
  const exit = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(header)?.[1];
  if (exit && call?.tool === 'write_stdin') conversation.endTask(call.text.replace('process ', ''));
  const isDeclined = !exit && !process && /rejected by user|^aborted by user/.test(header);
  const hasFailed = exit ? exit !== '0' : /^\w+ (?:\w+ )?failed/.test(header);
  conversation.settle(item.call_id, isDeclined ? 'declined' : hasFailed ? 'failed' : 'done');
}

/** Reads a tool call or its result. Both history modes write these as soon as they happen. */
export function readCall(item: Fields, conversation: Conversation): void {
  const type = stringOf(item.type) ?? '';
  if (type.endsWith('_output')) return readOutput(item, conversation);
  if (!type.endsWith('_call')) return;
  const id = stringOf(item.call_id ?? item.id) ?? '';
  const name = stringOf(item.name) ?? type.replace(/_call$/, '');
  const process = name === 'write_stdin' && parseFields(stringOf(item.arguments) ?? '')?.session_id;
  conversation.remember(id);
  conversation.call(id, name, typeof process === 'number' ? `process ${process}` : subjectOfCall(item));
  if (!item.call_id) conversation.settle(id, 'done');
}

/** Reads the end of a command. One that a script or the user ran has had no call of its own. */
export function readCommand(item: Fields, conversation: Conversation): void {
  const wasTask = conversation.facts.tasks.some(({ id }) => id === item.process_id);
  conversation.endTask(item.process_id);
  if (!wasTask && conversation.recall(item.id) === undefined)
    conversation.call(stringOf(item.id) ?? '', 'exec_command', subjectOf(item));
  const { status } = item;
  conversation.settle(item.id, status === 'declined' ? status : status === 'failed' ? status : 'done');
}
