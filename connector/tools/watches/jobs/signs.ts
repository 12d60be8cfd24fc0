import { HINTS, kindOf, TRACEBACK, unprefixed } from '../../files/diagnosis/signs.ts';
import { quoted } from '../logs/quoted.ts';
import type { LineReader } from '../logs/stretch.ts';
import { AFTERWORDS, PROFILES, type ProfileName } from './profiles.ts';
import type { Signs } from './verdict.ts';

const LONGEST_LINE = 1000;
const CLOSING_BYTES = 16 * 1024;
const HEADER = new RegExp(TRACEBACK);

const anyOf = (sources: readonly string[]): RegExp => new RegExp(sources.join('|'), 'gm');

/** The starts of the lines in which a pattern finds something. */
function lineStarts(text: string, pattern: RegExp): number[] {
  const starts: number[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    starts.push(match.index === 0 ? 0 : text.lastIndexOf('\n', match.index - 1) + 1);
    pattern.lastIndex = text.indexOf('\n', match.index) + 1 || text.length;
  }
  return starts;
}

/** Where the blank lines and a tool's afterwords end that follow a place. */
function pastAfterwords(text: string, from: number): number {
  const pattern = new RegExp(`(?:\\s*^ {0,8}(?:${AFTERWORDS.join('|')}).*){0,50}\\s*`, 'my');
  pattern.lastIndex = from;
  return from + (pattern.exec(text)?.[0].length ?? 0);
}

/** Adds to `signs` what redacted lines say of how a job goes. */
function readSigns(signs: Signs, text: string, profile: ProfileName): void {
  const [failure, success] = [anyOf(PROFILES[profile].failure), anyOf(PROFILES[profile].success)];
  const starts = new Set([anyOf(HINTS), failure, success].flatMap((pattern) => lineStarts(text, pattern)));
  for (const start of [...starts].sort((a, b) => a - b)) {
    const [line = ''] = text.slice(start, start + LONGEST_LINE).split('\n', 1);
    const at = signs.read + start + line.length;
    const kind = kindOf(line);
    const bare = unprefixed(line).trimEnd();
    if (kind) signs[kind] ??= quoted(bare);
    if (bare.search(failure) >= 0) signs.failure = { line: quoted(bare), at };
    else if (HEADER.test(line)) signs.tracebackAt = at;
    else if (kind === 'cause' || kind === 'outcome') signs.errorAt = at;
    else if (kind === 'logged') signs.loggedAt = at;
    else if (bare.search(success) >= 0) signs.success = { line: quoted(bare), at };
  }
  if (signs.success && signs.success.at >= signs.read)
    signs.success.at = signs.read + pastAfterwords(text, signs.success.at - signs.read);
  const trimmed = text.trimEnd();
  if (trimmed !== '') signs.last = quoted(trimmed.slice(trimmed.lastIndexOf('\n') + 1));
  signs.read += text.length;
}

/** Far from the end of a log only errors matter, and they are much quicker to look for than closing lines. */
export function signReader(signs: Signs, profile: ProfileName): LineReader {
  const hint = anyOf([...HINTS, 'fail']);
  return {
    mayMatter(text, bytesAfter) {
      const matters = bytesAfter < CLOSING_BYTES || text.replaceAll('\r', '\n').search(hint) >= 0;
      if (!matters) signs.read += text.length;
      return matters;
    },
    read: (text) => readSigns(signs, text, profile),
  };
}
