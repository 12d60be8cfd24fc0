import { commandOf } from '../../../../policy/destructive/agent-call.ts';
import { clip } from '../../../../policy/redaction.ts';
import type { Request } from '../../../owner/approvals.ts';
import { claudeRequest } from '../talking/claude-requests.ts';
import type { Fields } from '../transcripts/fields.ts';

export interface HookedCall {
  tool: string;
  input: Fields;
  cwd: string;
}

/** The start of a text, for a title. Titles are pushed, so it is redacted. */
export const headline = (text: string): string => clip(text.trim(), 120).replace(/\s+/g, ' ');

/** An agent's tool call as the owner is to see it. Codex gives hooks its calls in Claude's form. */
export function callRequest({
  tool,
  input,
  cwd,
}: HookedCall): Pick<Request, 'tool' | 'title' | 'detail' | 'questions'> {
  const request = claudeRequest(tool, input);
  return {
    ...request,
    tool,
    title: request.questions ? headline(request.detail) : `${request.title} in ${cwd}`,
  };
}

/** The same for a call's hold and its permission prompt, which Codex words differently. */
export const callKey = (callerId: string, { tool, input, cwd }: HookedCall): string =>
  JSON.stringify([callerId, tool, cwd, tool === 'Bash' ? commandOf(input) : input]);
