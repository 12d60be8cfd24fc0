import { clip } from '../../../policy/redaction.ts';
import { count, number } from '../../calls/phrases.ts';
import { text, type Result } from '../../calls/result.ts';
import { visible, withoutControls } from '../../system/terminal-text.ts';
import type { Repository } from './repository.ts';
import { commitOf, headOf, rangeOf, short } from './revisions.ts';

const FORMAT = ['--format=%H%x00%ad%x00%an%x00%D%x00%s', '--date=format-local:%Y-%m-%d %H:%M'];
const MESSAGE_CHARACTERS = 1500;

const field = (value: string, width: number): string => visible(clip(withoutControls(value), width));

/** One line for each commit. */
export async function commitLines(repository: Repository, args: readonly string[]): Promise<string[]> {
  const output = await repository.output(['rev-list', ...FORMAT, ...args]);
  return output.split('\n').flatMap((record) => {
    const [id = '', date, author = '', refs, subject = ''] = record.split('\0');
    if (date === undefined) return [];
    const names = refs ? ` (${field(refs, 100)})` : '';
    return [`${short(id)} ${date} ${field(author, 60)}${names}: ${field(subject, 200)}`];
  });
}

/** A commit's line in the log, and the rest of its message. */
export async function describeCommit(repository: Repository, id: string): Promise<string> {
  const [lines, body] = await Promise.all([
    commitLines(repository, ['-1', id, '--']),
    repository.output(['rev-list', '--format=%b', '-1', id, '--']),
  ]);
  const message = clip(withoutControls(body.slice(body.indexOf('\n')).trim()), MESSAGE_CHARACTERS);
  return [...lines, ...(message ? [message.replace(/^/gm, '    ')] : [])].join('\n');
}

async function revisionsOf(repository: Repository, ref: string | undefined): Promise<string | undefined> {
  if (ref === undefined) return headOf(repository);
  const range = await rangeOf(repository, ref);
  return range ? `${range.from}${range.sinceFork ? '...' : '..'}${range.to}` : commitOf(repository, ref);
}

export async function readLog(
  repository: Repository,
  wanted: { ref?: string | undefined; count: number; skip: number },
): Promise<Result> {
  const { ref, skip } = wanted;
  const revisions = await revisionsOf(repository, ref);
  if (!revisions) return text(`The current branch of ${repository.shown} has no commits yet.`);
  const page = [`--max-count=${wanted.count + 1}`, `--skip=${skip}`];
  const lines = await commitLines(repository, [...page, revisions, ...repository.pathspec]);
  const where = `${repository.subject}, ${visible(ref ?? 'HEAD')}`;
  const after = skip > 0 ? ` after the newest ${number(skip)}` : '';
  if (lines.length === 0) return text(`${where}: no commits${after}.`);
  return {
    text: (shown) => `${where}: ${count(shown, 'commit')}${after}, newest first, in this PC's time.`,
    listing: {
      lines: lines.slice(0, wanted.count),
      footer: (shown) =>
        shown < lines.length ? `[Older commits follow. Continue with skip: ${skip + shown}.]` : undefined,
    },
  };
}
