import * as z from 'zod';
import type { Request } from '../../../owner/approvals.ts';
import { fieldsOf } from '../transcripts/fields.ts';
import { withoutMentions, type Message } from './label.ts';

const QUESTIONS = z.object({
  questions: z
    .array(
      z.object({
        question: z.string(),
        options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
        multiSelect: z.boolean().optional(),
      }),
    )
    .min(1),
});

const TITLES = new Map([
  ['Bash', 'Run a command'],
  ['PowerShell', 'Run a command'],
  ['Edit', 'Edit a file'],
  ['Write', 'Write a file'],
  ['Read', 'Read a file'],
  ['WebFetch', 'Fetch a web page'],
  ['ExitPlanMode', 'Go ahead with a plan'],
]);

/** A message as Claude Code takes it, on its input and on its socket. */
export const userLine = (message: Message): object => ({
  type: 'user',
  client_composed: true,
  message: { role: 'user', content: withoutMentions(message) },
});

/** Every field of a request, with text as it is written and not as JSON. */
export function fieldByField(input: unknown): string {
  const fields = Object.entries(fieldsOf(input)).filter(([, value]) => value !== null && value !== undefined);
  const [first] = fields;
  if (fields.length === 1 && first?.[0] === 'command' && typeof first[1] === 'string') return first[1];
  const lines = fields.map(([name, value]) => {
    const shown = typeof value === 'string' ? value : JSON.stringify(value);
    // Indented, so that no line of a value can pass for another field.
    return `${name}:${shown.includes('\n') ? `\n${shown}`.replaceAll('\n', '\n  ') : ` ${shown}`}`;
  });
  return lines.join('\n');
}

/** A permission request of Claude Code, as the owner sees it. */
export function claudeRequest(tool: string, input: unknown): Pick<Request, 'title' | 'detail' | 'questions'> {
  const asked = tool === 'AskUserQuestion' ? QUESTIONS.safeParse(input).data : undefined;
  // What a model says of its command is no part of what runs, and could only mislead.
  const shown =
    tool === 'Bash' || tool === 'PowerShell' ? { ...fieldsOf(input), description: undefined } : input;
  if (!asked) return { title: TITLES.get(tool) ?? `Use ${tool}`, detail: fieldByField(shown) };
  return {
    title: 'Answer a question',
    detail: asked.questions.map(({ question }) => question).join('\n'),
    questions: asked.questions.map(({ multiSelect, ...rest }) => ({ ...rest, multiple: multiSelect })),
  };
}

/** The tool's input, with the owner's answers if it held questions. */
export function withAnswers(input: unknown, answers: readonly string[]): Record<string, unknown> {
  const questions = answers.length > 0 ? QUESTIONS.safeParse(input).data?.questions : undefined;
  const pairs = questions?.map(({ question }, index): [string, unknown] => [question, answers[index]]);
  return { ...fieldsOf(input), ...(pairs && { answers: Object.fromEntries(pairs) }) };
}
