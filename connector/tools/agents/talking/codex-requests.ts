import { fieldsOf, listOf, stringOf, type Fields } from '../transcripts/fields.ts';
import { fieldByField } from './claude-requests.ts';
import type { Prompt } from './driver.ts';

/** A request of Codex: what the owner sees, and the results that stand for yes and no. */
export interface CodexRequest {
  prompt: Prompt;
  yes(answers: readonly string[]): object;
  no: object;
}

const DECISION = { yes: () => ({ decision: 'accept' }), no: { decision: 'decline' } };

function commandRequest(params: Fields): CodexRequest {
  const { kind = 'command', command, cwd, reason, networkApprovalContext, additionalPermissions } = params;
  const call = {
    tool: process.platform === 'win32' ? 'PowerShell' : 'Bash',
    input: { command },
    cwd: stringOf(cwd),
  };
  const isPlain = kind === 'command' && stringOf(command) && !additionalPermissions;
  const detail = fieldByField({
    command,
    cwd,
    reason,
    network: networkApprovalContext,
    additionalPermissions,
  });
  const title =
    kind === 'command' ? 'Run a command, if need be outside the sandbox' : 'Give input to a command';
  return { prompt: { title, detail, action: isPlain ? { call } : undefined }, ...DECISION };
}

function changeRequest({ reason, grantRoot }: Fields, changes: readonly Fields[]): CodexRequest | undefined {
  if (changes.length === 0) return undefined;
  const files = changes.map(({ path, kind, diff }) => {
    const { type, move_path: movedTo } = fieldsOf(kind);
    return { change: type, path, movedTo, diff };
  });
  const writes = files.flatMap(({ path, movedTo }) => [path, movedTo].flatMap((one) => stringOf(one) ?? []));
  const isPlain = !grantRoot && files.every(({ change }) => change === 'add' || change === 'update');
  const detail = [...files, { reason, grantRoot }].map(fieldByField).join('\n\n').trim();
  const action = { call: { tool: 'apply_patch', input: {}, cwd: undefined }, writes };
  return { prompt: { title: 'Change files', detail, action: isPlain ? action : undefined }, ...DECISION };
}

function questionRequest(params: Fields): CodexRequest | undefined {
  const asked = listOf(params.questions);
  // An answer is kept in the audit log, which is no place for a password.
  if (asked.length === 0 || asked.some(({ isSecret }) => isSecret)) return undefined;
  const questions = asked.map(({ question, options }) => ({
    question: String(question),
    options: listOf(options).map(({ label, description }) => ({
      label: String(label),
      description: stringOf(description),
    })),
  }));
  return {
    prompt: {
      title: 'Answer a question',
      detail: questions.map(({ question }) => question).join('\n'),
      questions,
    },
    yes: (answers) => ({
      answers: Object.fromEntries(asked.map(({ id }, index) => [String(id), { answers: [answers[index]] }])),
    }),
    no: { answers: {} },
  };
}

/** Codex asks leave for an MCP tool with a form that has no fields. */
function formRequest({
  serverName,
  message,
  mode,
  requestedSchema,
  _meta: meta,
}: Fields): CodexRequest | undefined {
  if (mode !== 'form' || Object.keys(fieldsOf(fieldsOf(requestedSchema).properties)).length > 0)
    return undefined;
  const detail = fieldByField({ server: serverName, message, arguments: fieldsOf(meta).tool_params });
  return {
    prompt: { title: 'Use an MCP tool', detail },
    yes: () => ({ action: 'accept', content: {} }),
    no: { action: 'decline', content: null },
  };
}

/** Undefined for what cannot be put to the owner in full. `changes` are those of the request's item. */
export function codexRequest(
  method: string,
  params: Fields,
  changes: readonly Fields[],
): CodexRequest | undefined {
  if (method === 'item/commandExecution/requestApproval') return commandRequest(params);
  if (method === 'item/fileChange/requestApproval') return changeRequest(params, changes);
  if (method === 'item/tool/requestUserInput') return questionRequest(params);
  if (method === 'mcpServer/elicitation/request') return formRequest(params);
  if (method !== 'item/permissions/requestApproval') return undefined;
  const { permissions, reason } = params;
  return {
    prompt: { title: 'Widen the sandbox for this turn', detail: fieldByField({ permissions, reason }) },
    yes: () => ({ permissions, scope: 'turn' }),
    no: { permissions: {}, scope: 'turn' },
  };
}
