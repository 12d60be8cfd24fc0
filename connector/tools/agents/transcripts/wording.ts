import { clip, redact } from '../../../../policy/redaction.ts';
import { withoutControls } from '../../../system/terminal-text.ts';
import { fieldsOf, listOf, stringOf, type Fields } from './fields.ts';

const LINE_WIDTH = 200;

/** Nothing enters the index but through here, so no search can depend on a secret. */
export const safeText = (text: string): string => redact(withoutControls(text));

/** Safe text on one line. */
export const oneLine = (text: string, width = LINE_WIDTH): string =>
  clip(
    safeText(text)
      .replace(/\s{2,}|[^\S ]/g, ' ')
      .trim(),
    width,
  );

/** The arguments that say what a call is about. Those that carry a file's contents are never among them. */
const TELLING = [
  'command',
  'cmd',
  'file_path',
  'notebook_path',
  'pattern',
  'query',
  'url',
  'path',
  'skill',
  'subject',
  'description',
  'title',
  'message',
  'prompt',
];

/** A command given as words, without the shell that Codex wraps around it. */
function commandOf(given: readonly unknown[]): string {
  const words = given.filter((word) => typeof word === 'string');
  const isWrapped = words.length === 3 && /^-(?:l?c|Command)$/.test(words[1] ?? '');
  return (isWrapped ? words.slice(2) : words).join(' ');
}

/** What a tool call is about, not yet made safe. */
export function subjectOf(input: Fields): string {
  for (const name of TELLING) {
    const value = input[name];
    const subject = Array.isArray(value) ? commandOf(value) : stringOf(value);
    if (subject) return subject;
  }
  const question = fieldsOf(listOf(input.questions)[0]);
  return stringOf(question.question) ?? '';
}
