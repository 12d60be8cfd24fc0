import type { Command } from 'commander';
import { count, duration } from '../calls/phrases.ts';
import { addDataCommand } from './command.ts';
import { field, print, printJson } from './output.ts';
import { ownerCall, runAndPrint, type JsonOption } from './owner-call.ts';

/** Every row of the request starts with a bar, even a wrapped one, so none can pass for our own text. */
function barred(detail: string): string[] {
  const width = Math.max(20, (process.stdout.columns ?? Infinity) - 4);
  const row = new RegExp(`.{1,${Math.min(width, 100_000)}}`, 'gsu');
  return detail
    .split('\n')
    .flatMap((line) => (line.match(row) ?? ['']).map((part, index) => `  ${index > 0 ? '┊' : '│'} ${part}`));
}

function questionsOf(approval: unknown): unknown[] {
  const questions = field(approval, 'questions');
  return Array.isArray(questions) ? questions : [];
}

function asked(question: unknown): string[] {
  const options = field(question, 'options');
  const lines = (Array.isArray(options) ? options : []).map(
    (option: unknown) =>
      `  - ${[field(option, 'label'), field(option, 'description')].filter(Boolean).join(': ')}`,
  );
  const several = field(question, 'multiple') === true ? ' (one or more, with commas)' : '';
  return barred([`${String(field(question, 'question'))}${several}`, ...lines].join('\n'));
}

function describe(approval: unknown): string {
  const read = (name: string, from = approval): string => String(field(from, name));
  const [id, detail, connector] = [read('id'), read('detail'), field(approval, 'connector')];
  const questions = questionsOf(approval);
  const isRepeated = questions.map((question) => field(question, 'question')).join('\n') === detail;
  // The facts come after the request, where padding in it cannot push them off the screen.
  return [
    '',
    `${id}  ${read('title')}`,
    ...(isRepeated ? [] : barred(detail)),
    ...questions.flatMap(asked),
    `  ${count(detail.split('\n').length, 'line')} from ${read('name', connector)} (${read('id', connector)}). ${read('reason')}.`,
    `  Within ${duration(Date.parse(read('expiresAt')) - Date.now())}: homeport approve ${id}${' "ANSWER"'.repeat(questions.length)}   or   homeport reject ${id}`,
  ].join('\n');
}

export function addApprovals(program: Command): void {
  addDataCommand(program, 'approvals', 'Show what waits for your yes', 'approvals').action(
    async ({ json }: JsonOption) => {
      const { text, data } = await ownerCall('list_approvals');
      if (json) printJson(data);
      else print([text, ...(Array.isArray(data) ? data.map(describe) : [])].join('\n'));
    },
  );
  const summary = "Let a waiting request run, once, or answer an agent's questions";
  addDataCommand(program, 'approve <id> [answer...]', summary, 'approve 7k2m9x "Use Postgres"').action(
    (id: string, answers: string[], options: JsonOption) =>
      runAndPrint('approve', answers.length > 0 ? { id, answers } : { id }, options),
  );
  addDataCommand(program, 'reject <id>', 'Refuse a waiting request', 'reject 7k2m9x').action(
    (id: string, options: JsonOption) => runAndPrint('reject', { id }, options),
  );
}
